"""The driver: one loop, and what feeds, paces and stops it."""
