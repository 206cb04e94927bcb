"""Making sure, before any work is done, that its results can be written and destroy nothing."""

import tempfile
from pathlib import Path

from annealer.errors import InputError

CHECKPOINT = "checkpoint.zip"


def claim_folder(folder: Path | None, *, resume: bool = False, overwrite: bool = False) -> None:
    """Create the folder for `out`. One that holds anything needs `resume` or `overwrite`."""
    if folder is None:
        if resume:
            raise InputError("resuming needs the folder of the earlier run: give --out.")
        return
    require_writable(folder)
    # A kill can leave a hidden, half-written file.
    names = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    if names and not overwrite and not (resume and CHECKPOINT in names):
        if CHECKPOINT in names:
            advice = "Add --resume to go on with its run, or --overwrite to start again."
        else:
            advice = "It has no checkpoint. " * resume + "Choose another, or add --overwrite."
        raise InputError(f"this folder already holds {names[-1]}. {advice}", file=folder)


def require_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"cannot write here: {error.strerror}.", file=folder) from None
