"""The settings that users see, and the reader of QAPLIB files."""

from pathlib import Path

import numpy as np
from pydantic import Field

import annealer
from annealer import files


class Qap(annealer.Problem):
    """Quadratic assignment: place facilities so that flow times distance is least."""

    suffixes = (".dat",)

    file: annealer.File = Field(description="A QAPLIB file: n, the flows, then the distances.")
    encoding: str = Field("utf-8", description="The file's text encoding.")

    def build(self, purpose: annealer.Purpose) -> annealer.Problem:
        from annealer_qap.swaps import BestSwaps, Swaps

        flow, distance = read_qaplib(self.file, self.encoding)
        return (BestSwaps if purpose == "solve" else Swaps)(flow=flow, distance=distance)


def read_qaplib(path: Path, encoding: str = "utf-8") -> np.ndarray:
    """The two matrices of a file, whose rows may be wrapped anywhere."""
    text = files.read_text(path, encoding)
    numbers = files.read_numbers(text, file=path)
    if not len(numbers) or numbers[0] < 1 or numbers[0] % 1:
        raise annealer.InputError("should begin with the number of facilities.", file=path, line=1)
    size = int(numbers[0])
    if len(numbers) != 1 + 2 * size**2:
        files.read_numbers(text, file=path, count=1 + 2 * size**2)  # raises, with the line
    return numbers[1:].reshape(2, size, size)
