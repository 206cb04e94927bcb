"""The bundled problems, one sub-package each."""
