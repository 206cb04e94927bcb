"""The one place where users' files are read and text is written. Bad input raises InputError."""

from annealer.files.blocks import Rows, read_numbers, read_rows
from annealer.files.edges import Edges, read_edges
from annealer.files.frames import unframed
from annealer.files.matrix import Matrix, read_matrix
from annealer.files.memory import require_memory
from annealer.files.sheet import WrongLayout, label_key
from annealer.files.table import Columns, Table, read_table
from annealer.files.text import read_text, suffix
from annealer.files.write import write_atomic, write_csv

__all__ = [
    "Columns",
    "Edges",
    "Matrix",
    "Rows",
    "Table",
    "WrongLayout",
    "label_key",
    "read_edges",
    "read_matrix",
    "read_numbers",
    "read_rows",
    "read_table",
    "read_text",
    "require_memory",
    "suffix",
    "unframed",
    "write_atomic",
    "write_csv",
]
