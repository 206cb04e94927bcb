"""Finding plugins: through the `annealer` entry points, and in files that the user names."""

import inspect
import logging
import sys
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import pluggy

from annealer import files
from annealer.compile.fingerprint import digest
from annealer.errors import InputError, PluginError, suggestion
from annealer.plugins.plugin import Plugin

P = TypeVar("P", bound=Plugin)

hookimpl = pluggy.HookimplMarker("annealer")


class _Hooks:
    @pluggy.HookspecMarker("annealer")
    def annealer_plugins(self) -> Iterable[type[Plugin]]:
        """The plugin classes that a module offers."""
        raise NotImplementedError


class _PublicClasses:
    """The hook of a module that has none: its `__all__`, or else the classes that it defines."""

    def __init__(self, source: Any) -> None:
        self.source = source

    @hookimpl
    def annealer_plugins(self) -> Iterable[type[Plugin]]:
        if isinstance(self.source, type):
            return [self.source]
        module, exported = self.source, getattr(self.source, "__all__", None)
        return [
            cls
            for name, cls in inspect.getmembers(module, inspect.isclass)
            if issubclass(cls, Plugin)
            and (name in exported if exported else cls.__module__ == module.__name__)
            and not name.startswith("_")
        ]


@dataclass(frozen=True)
class Offer:
    """The plugins of one entry point or file, or why it has none."""

    origin: str
    plugins: tuple[type[Plugin], ...] = ()
    error: str | None = None


def _offer(origin: str, source: Any) -> Offer:
    # A manager for each source, so that one's failure is known to be its own.
    manager = pluggy.PluginManager("annealer")
    manager.add_hookspecs(_Hooks)
    manager.register(source if hasattr(source, "annealer_plugins") else _PublicClasses(source))
    plugins = tuple(cls for offered in manager.hook.annealer_plugins() for cls in offered)
    if not plugins or not all(isinstance(p, type) and issubclass(p, Plugin) for p in plugins):
        raise TypeError("it must offer subclasses of Problem, Schedule or Acceptance")
    return Offer(origin, plugins)


@cache
def _installed() -> list[Offer]:
    offers = []
    for entry in metadata.entry_points(group="annealer"):
        origin = f"{entry.value} ({entry.dist.name} {entry.dist.version})" if entry.dist else ""
        try:
            offers.append(_offer(origin, entry.load()))
        except (Exception, SystemExit) as error:
            offers.append(Offer(origin, error=f"{type(error).__name__}: {error}"))
            logging.getLogger("annealer").warning(
                "The plugin %s is broken, and is skipped: %s", origin, offers[-1].error
            )
    return offers


_from_files: dict[Path, Offer] = {}


def list_plugins() -> list[Offer]:
    """Every source of plugins, the broken ones included."""
    return [*_installed(), *_from_files.values()]


def load_plugin(file: str | Path) -> None:
    """Run a Python file and offer its plugins by name, in place of those it had before."""
    import cloudpickle

    path = Path(file).resolve()
    if not path.is_file():
        raise InputError("there is no such plugin file.", file=file)
    module = ModuleType(f"annealer_file_{digest(str(path))}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for helpers beside it
    # Python's bytecode cache misses an edit of the same length within a second.
    setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        _from_files[path] = _offer(str(file), module)
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
        line = f":{frames[-1].lineno}" if frames else ""
        raise PluginError(f"{file}{line}: {type(error).__name__}: {error}") from error
    finally:
        sys.dont_write_bytecode = setting
    for loaded in list(sys.modules.values()):  # workers have neither the file nor its helpers
        if Path(getattr(loaded, "__dict__", {}).get("__file__") or "/").parent == path.parent:
            cloudpickle.register_pickle_by_value(loaded)


def named(kind: type[P]) -> dict[str, dict[type[P], str]]:
    """For each name, the plugins of a kind that bear it, with their origins."""
    found: dict[str, dict[type[P], str]] = {}
    for offer in list_plugins():
        for plugin in offer.plugins:
            if issubclass(plugin, kind):
                found.setdefault(plugin.name, {})[plugin] = offer.origin
    return found


def find(kind: type[P], name: str) -> type[P]:
    known = named(kind)
    if name not in known:
        hint = f"{suggestion(name, sorted(known))} For one of your own, add --plugin FILE.py."
        raise InputError(f"no {kind.kind} is named '{name}'. {hint}")
    if len(known[name]) > 1:
        origins = " and ".join(known[name].values())
        raise InputError(f"the {kind.kind} '{name}' is offered by both {origins}. Remove one.")
    return next(iter(known[name]))


def create(kind: type[P], spec: Any, default: str | None = None) -> P:
    """A plugin from itself, its class, its name, or a mapping of its `type` and settings."""
    if isinstance(spec, kind):
        return spec
    settings = {str(k): v for k, v in spec.items()} if isinstance(spec, Mapping) else {"type": spec}
    chosen = settings.pop("type", default)
    if isinstance(chosen, type) and issubclass(chosen, kind):
        return chosen(**settings)
    if not isinstance(chosen, str):
        names = ", ".join(sorted(named(kind)))
        raise InputError(f"needs a `type` that names a {kind.kind}: {names}.")
    return find(kind, chosen)(**settings)


def problem_for_file(path: Path) -> str:
    """The name of the problem that reads data files like this one."""
    from annealer.plugins.problem import Problem

    readers = [
        (suffix, name)
        for name, plugins in named(Problem).items()
        for plugin in plugins
        for suffix in plugin.suffixes
    ]
    names = sorted({name for suffix, name in readers if suffix == files.suffix(path)})
    if len(names) == 1:
        return names[0]
    known = ", ".join(sorted({suffix for suffix, _ in readers}))
    cause = f"both {' and '.join(names)} read it" if names else f"only {known} are known by name"
    raise InputError(
        f"its problem is not clear: {cause}. Name it in a run file: "
        f"`problem: {{type: ..., file: {path.name}}}`.",
        file=path,
    )
