"""The two ways to fail: the input is bad (exit code 2), or a plugin is (exit code 1)."""

import difflib
from collections.abc import Iterable
from os import PathLike

Key = tuple[str | int, ...]


class InputError(ValueError):
    """Bad input, with the file, the line and the key of the setting where they are known."""

    def __init__(
        self,
        message: str,
        *,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        key: Key | str = (),
    ) -> None:
        super().__init__(message)
        self.message = message
        self.file = file
        self.line = line
        self.key: Key = tuple(key.split(".")) if isinstance(key, str) else key

    def __str__(self) -> str:
        text = self.message
        if self.key:
            continues_the_key = text.startswith(("is ", "should ", "must ", "has ", "needs "))
            text = ".".join(map(str, self.key)) + (" " if continues_the_key else ": ") + text
        if self.file is None:
            return text
        return f"{self.file}:{self.line}: {text}" if self.line else f"{self.file}: {text}"


class PluginError(RuntimeError):
    """A plugin broke its contract. The message names the plugin and the method."""


def suggestion(word: object, known: Iterable[str]) -> str:
    """A sentence that offers the known word nearest to a wrong one, or else lists them all."""
    known = list(known)
    if near := difflib.get_close_matches(str(word).lower(), known, n=1):
        return f"Did you mean '{near[0]}'?"
    return f"Choose from: {', '.join(known)}." if known else "There are none."
