"""YAML 1.2 as plain data, with the line of each key."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode

from annealer.errors import InputError, Key

MAX_BYTES = 2**24
MAX_VALUES = 2_000_000  # with aliases expanded
MAX_DEPTH = 32


def parse(text: str, file: Path | None = None) -> tuple[Any, dict[Key, int]]:
    if len(text) > MAX_BYTES:
        raise InputError("is over 16 MB. Give large data in a file of its own.", file=file)
    yaml = YAML(typ="safe", pure=True)
    try:
        if (root := yaml.compose(text)) is None:
            return None, {}
        if _size(root, {}, 0) > MAX_VALUES:
            raise InputError(f"expands to more than {MAX_VALUES:,} values.", file=file)
        lines = dict(_lines(root, ()))
        return yaml.constructor.construct_document(root), lines
    except RecursionError:
        raise InputError(f"is nested more than {MAX_DEPTH} deep.", file=file) from None
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = str(getattr(error, "problem", None) or error).splitlines()[0]
        line = mark.line + 1 if mark else None
        raise InputError(f"not valid YAML: {cause}", file=file, line=line) from None
    except InputError:
        raise
    except (ValueError, TypeError) as error:  # such as the date 2027-13-45
        raise InputError(f"not valid YAML: {error}", file=file) from None


def _size(node: Any, known: dict[int, int], depth: int) -> int:
    if depth > MAX_DEPTH:
        raise RecursionError
    if id(node) not in known:
        children = node.value if isinstance(node, SequenceNode) else []
        if isinstance(node, MappingNode):
            children = [child for pair in node.value for child in pair]
        known[id(node)] = 1 + sum(_size(child, known, depth + 1) for child in children)
    return known[id(node)]


def _lines(node: Any, key: Key) -> Any:
    if isinstance(node, MappingNode):
        for name, child in node.value:
            yield (*key, str(name.value)), name.start_mark.line + 1
            yield from _lines(child, (*key, str(name.value)))
    elif isinstance(node, SequenceNode):
        for index, child in enumerate(node.value):
            yield (*key, index), child.start_mark.line + 1
            yield from _lines(child, (*key, index))
