"""From marked Python functions to cached machine code."""
