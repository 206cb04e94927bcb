"""What the three kinds of plugin share."""

import re
from typing import Any, ClassVar

from annealer.config.settings import Settings
from annealer.errors import PluginError


class Plugin(Settings):
    """A frozen model whose fields are its keys in run files. It holds no state of a run."""

    kind: ClassVar[str]
    name: ClassVar[str]
    """Its `type` in run files. The default for `GraphColouring` is `graph-colouring`."""

    preflight: ClassVar[bool]
    """False skips the quick checks before each search, for a class that passes `annealer check`
    in its own tests. Subclasses do not inherit it."""

    _claims: ClassVar[dict[str, tuple[str, ...]]] = {}
    """What is declared about a method, and so is not inherited by a class that replaces it."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "name" not in vars(cls):
            cls.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", cls.__name__).lower()
        cls.preflight = vars(cls).get("preflight", True)
        parents = [base for base in cls.__mro__[1:] if issubclass(base, Plugin)]
        for method, claims in cls._claims.items():
            if method in vars(cls) and any(parent.defines(method) for parent in parents):
                contract = [parent for parent in parents if method in vars(parent)][-1]
                for claim in set(claims) - vars(cls).keys():
                    setattr(cls, claim, getattr(contract, claim))

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            raise PluginError(
                f"{type(self).__name__}.{name} cannot be set: runs share a plugin, so it is frozen."
                " Derive data in a `functools.cached_property`, and keep what changes in the state."
            )
        super().__setattr__(name, value)

    @classmethod
    def _title(cls) -> str:
        return f"'{cls.name}'"

    @classmethod
    def defines(cls, method: str) -> bool:
        """Whether the plugin brings this method itself, in place of the contract's default."""
        member = getattr(cls, method, None)
        home = getattr(member, "__module__", None) or ""
        return member is not None and not home.startswith(f"{__package__}.")

    def require(self, *methods: str) -> None:
        for method in methods:
            if not self.defines(method):
                raise PluginError(f"{type(self).__name__} has no `{method}` method.")

    def to_config(self) -> dict[str, Any]:
        """The plugin as a run file would give it."""
        return {"type": self.name} | self.model_dump(warnings=False)
