"""numba's errors, cut down to the user's line and the likely cause."""

import linecache
import re
import sysconfig
from pathlib import Path

from annealer.errors import PluginError

_FRAMEWORK = Path(__file__).resolve().parents[1]
_PYTHON = Path(sysconfig.get_path("stdlib")).resolve()
_LIBRARIES = {"numba", "numpy", "scipy", "pydantic"}

_RNG = "random, integers, uniform, normal, standard_normal, exponential, choice, shuffle"

# What numba says, and what that most likely means. The first to match is given.
_CAUSES = {
    r"Unknown attribute '(\w+)' of type NativeRng": (
        f"`rng` has no method `{{0}}`. It has {_RNG} and permutation."
    ),
    r"Cannot bind 'args=\(NativeRng|def choice\(self, items": (
        "`rng` takes fewer kinds of argument than numpy's generator: `choice` takes just a "
        "sequence. For two distinct indices, use `annealer.moves.pair(n, rng)`."
    ),
    r"Unknown attribute '(\w+)' of type \w+_[0-9a-f]{24}\(": (
        "compiled code cannot see `{0}`. `self` has only numbers, numeric arrays, tuples of them, "
        "and methods marked @annealer.kernel. Check the spelling, mark the method, or turn the "
        "data into an array in a cached_property. Lists of unequal lengths become two: their "
        "items in a row, and where each list starts."
    ),
    r"No definition for lowering \w+\(.*\)\.(\w+) = |Cannot resolve setattr.*\)\.(\w+) =": (
        "a kernel cannot assign to an attribute. Keep what changes in an array of the state."
    ),
    r"Unknown attribute '(\w+)' of type Module\(<module '([\w.]+)'": (
        "numba does not support `{1}.{0}`. Write it with loops, `math` and numpy."
    ),
    r"Untyped global name '(\w+)'.*<class '([\w.]+)'>": (
        "`{0}` is a {1}, which compiled code cannot use. Make it a numpy array or a tuple."
    ),
    r"name '(\w+)' is not defined": "the name `{0}` is not defined.",
    r"Unsupported array index type float": "an index is a float. Use // or int(...).",
    r"cannot index array\(\w+, (\d)d.* with (\d) indices": (
        "a {0}-dimensional array is given {1} indices."
    ),
    r">>> copy_into\(.*\), (?:float|int|Literal\[int|bool)[\w\]()]*\)\n": (
        "`move` returns a number. It must change the state or return a new one; `propose` is the "
        "method that reports an energy change."
    ),
    r"Can't unify return type from the following types: (.*)": (
        "each `return` must give the same types, but these give {0}. To refuse a move, return "
        "math.inf with a move of the usual form."
    ),
    r"Cannot unify (.*) and (.*) for '(\w+)": "`{2}` must keep one type, but is {0} and {1}.",
    r"(?:failed to unpack|wrong tuple length).*\s+During: .* at .*annealer.(?:run|checks).": (
        "`propose` must return a pair: (energy change, move)."
    ),
    r"Type of variable '\$.*cannot be determined": (
        "numba cannot infer a type. It is known to fail on `:=` in a condition."
    ),
    r"Cannot capture the non-constant value": (
        "a kernel cannot make a function. Call `relabel`, `nudge` and `mix` outside it, or use "
        "their steps, such as `moves.other(label, k, rng)`."
    ),
    r"yield in a closure": "numba has no generator expressions. Write a loop.",
    r"unsupported opcode \(IMPORT": "a kernel cannot import. Move the import to the top.",
    r"Only accept returning of array passed|NRT required but not enabled": (
        "a kernel marked `allocates=False` creates or returns an array."
    ),
    r"readonly array|immutable|read-only": (
        "it writes to an array that is a global, which is frozen. Keep it in the state."
    ),
    r"non-precise type pyobject|Cannot determine Numba type of": (
        "it is handed a Python object. Kernels take numbers, numeric arrays and tuples of them."
    ),
    r">>> (\w+)\((.*)\)\n": "numba has no `{0}` for ({1}). Write it as a loop, or convert them.",
}

_PLACE = re.compile(r'File "([^"]+)", line (\d+):|Raised from (.+) \((\d+)\)')
_BOILERPLATE = ("Failed in nopython", "- Resolution failure")


class CompileError(PluginError):
    has_line: bool


def is_users(file: str) -> bool:
    """Whether a source file is outside this framework, Python and the numerical libraries."""
    path = Path(file).resolve()
    if installed := {"site-packages", "dist-packages"}.intersection(path.parts):
        return path.parts[path.parts.index(installed.pop()) + 1] not in {*_LIBRARIES, "annealer"}
    ours = path.is_relative_to(_FRAMEWORK) or path.is_relative_to(_PYTHON)
    return not (ours or file.startswith("<frozen"))


def explain(error: Exception) -> CompileError:
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    said = next((line for line in lines if not line.startswith(_BOILERPLATE)), "")
    matches = ((re.search(pattern, text), cause) for pattern, cause in _CAUSES.items())
    cause = next((cause.format(*found.groups()) for found, cause in matches if found), said)
    cause = re.sub(r"Literal\[(\w+)\]\([^)]*\)", r"\1", cause)
    place = _place(text)
    explained = CompileError(
        f"{place or 'numba cannot compile a kernel.'}\nLikely cause: {cause}\n"
        "To run it as plain Python, use --interpret (interpret=True), or take off @annealer.kernel."
    )
    explained.has_line = place is not None
    return explained


def _place(text: str) -> str | None:
    """numba lists the innermost call first."""
    for found in _PLACE.finditer(text):
        file, number = (group for group in found.groups() if group)
        if int(number) and is_users(file):
            source = linecache.getline(file, int(number)).strip()
            name = str(Path(file).resolve()) if file.startswith("..") else file
            return f"{name}:{number}: numba cannot compile this line.\n    {source}"
    return None
