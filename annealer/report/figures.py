"""Making and saving figures, without pyplot's global state or a display."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from annealer import files
from annealer.errors import InputError
from annealer.result.folder import require_writable


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows this even where pyplot was never imported."""
        return render(self, "png")


@contextmanager
def new_figure(width: float, height: float) -> Iterator[Figure]:
    """A figure in the house style. Within the block, users' labels are never read as TeX."""
    style = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    with matplotlib.rc_context(style):  # type: ignore[arg-type]
        yield _Figure(figsize=(width, height), layout="constrained")


def render(figure: Figure, format: str) -> bytes:
    data = io.BytesIO()
    figure.savefig(data, format=format, dpi=110)
    return data.getvalue()


def require_picture_path(path: Path) -> None:
    """Fail now if a figure could not be saved there."""
    if path.suffix.lower()[1:] not in FigureCanvasBase.get_supported_filetypes():
        raise InputError("a picture's name must end in .png, .svg, .pdf or the like.", file=path)
    require_writable(path.parent)


def save_figure(figure: Figure, path: Path) -> None:
    require_picture_path(path)
    files.write_atomic(path, render(figure, path.suffix.lower()[1:]))
