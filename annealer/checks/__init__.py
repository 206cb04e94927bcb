"""Checks that a plugin keeps its contract."""
