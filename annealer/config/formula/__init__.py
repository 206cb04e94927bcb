"""Formulas in run files: a whitelist of arithmetic, turned into a kernel.

The text is parsed but never run. What runs is source that `translate` writes from the parts it
knows, so that anything else is an error.
"""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from annealer.compile.kernel import kernel
from annealer.config.formula.translate import Translator
from annealer.errors import InputError

MAX_LENGTH = 10_000
_TOO_DEEP = "is nested too deeply, or has too many terms in a row."


def formula(
    text: str, variables: Sequence[str], *, length: int | None = None
) -> Callable[..., float]:
    """A kernel that takes the variables in order. Bad text raises InputError.

    The variables are numbers or, with `length`, arrays of exactly `n = length` floats.
    """
    translator = Translator(variables, length)
    source = translator.function(_parse(text))
    scope: dict[str, Any] = {"__name__": __name__} | translator.scope
    try:
        exec(source, scope)
    except (SyntaxError, RecursionError, MemoryError):  # the limits of Python's own compiler
        raise InputError(_TOO_DEEP) from None
    return kernel(scope["formula"])  # type: ignore[no-any-return]


def _parse(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise InputError(f"is longer than {MAX_LENGTH:,} characters.")
    if "#" in text:  # it would hide the lines that follow
        raise InputError("has a '#', but a formula holds no comments.")
    if not (line := " ".join(text.split())):
        raise InputError("is empty.")
    try:
        return ast.parse(line, mode="eval").body
    except SyntaxError as error:
        start = max(0, (error.offset or len(line)) - 10)
        near = line[start : start + 30]
        raise InputError(f"is not a formula: {error.msg[:100]}, near {near!r}.") from None
    except ValueError:
        raise InputError("is not a formula: it has a character that is not text.") from None
    except (RecursionError, MemoryError):
        raise InputError(_TOO_DEEP) from None
