"""The bundled schedules and acceptance rules."""
