"""Help for the authors of plugins: packages to start from, and a schema of run files."""
