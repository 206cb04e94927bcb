"""The machinery of the large-step move."""
