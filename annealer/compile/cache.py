"""Machine code on disk, under a key that covers everything it was made from.

numba's own cache goes by one source file's date, so it would miss an edit to a plugin that is
compiled into the driver's loop. It also trusts a damaged file.
"""

import contextlib
import hashlib
import logging
import os
import pickle
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core import caching, compiler, serialize, sigutils, types

from annealer.compile.fingerprint import digest

MAX_ENTRIES = 2000


def directory() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen, "annealer") if chosen else platformdirs.user_cache_path("annealer")


class DiskCache(caching.NullCache):  # type: ignore[misc]
    """Stands in for the cache of one numba dispatcher."""

    def __init__(self, fingerprint: str) -> None:
        self.fingerprint = fingerprint

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        arguments, _ = sigutils.normalize_signature(signature)
        if (contents := _read(self._path(arguments, context))) is None:
            _say_compiling()
            return None
        result = compiler.CompileResult._rebuild(context, *contents)
        # Named tuples from a script or notebook are unpickled as look-alikes of the caller's.
        return result._replace(signature=result.signature.return_type(*arguments))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals or result.lifted:
            return  # it holds addresses that are valid in this process only
        payload = serialize.dumps(result._reduce())
        path = self._path(sigutils.normalize_signature(signature)[0], result.target_context)
        with contextlib.suppress(OSError):  # without a cache, the next process compiles again
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            with tempfile.NamedTemporaryFile(dir=path.parent, suffix=".nbc", delete=False) as file:
                file.write(hashlib.sha256(payload).digest() + payload)
            Path(file.name).replace(path)
            for old in sorted(path.parent.glob("*.nbc"), key=os.path.getatime)[:-MAX_ENTRIES]:
                old.unlink()

    def _path(self, arguments: Any, context: Any) -> Path:
        cpu = context.codegen().magic_tuple()
        key = digest(self.fingerprint, [*map(_describe, arguments)], cpu, _toolchain())
        return directory() / f"{key}.nbc"


def _read(path: Path) -> Any:
    try:
        stored = path.read_bytes()
        checksum, payload = stored[:32], stored[32:]
        return pickle.loads(payload) if hashlib.sha256(payload).digest() == checksum else None
    except (OSError, ImportError, AttributeError):  # or it names a class that has since moved
        return None


def _describe(argument: Any) -> object:
    """A numba type as text, with the field names that its own text leaves out."""
    if isinstance(argument, types.BaseTuple):
        return str(argument), getattr(argument, "fields", ()), [*map(_describe, argument)]
    return str(argument)


@cache
def _toolchain() -> str:
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    settings = numba.config.BOUNDSCHECK, repr(numba.config.OPT)
    return digest(sys.version, numba.__version__, np.__version__, settings, sources)


@cache  # once in a process
def _say_compiling() -> None:
    logging.getLogger("annealer").warning("Compiling kernels. Later runs load them from a cache.")
