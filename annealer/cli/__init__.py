"""The `annealer` command."""
