"""From run files and keyword arguments to validated settings."""
