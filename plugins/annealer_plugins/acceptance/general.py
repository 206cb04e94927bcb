from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from annealer import Acceptance, formula, kernel

VARIABLES = ("n", "T", "delta", "old", "new")


def _function(rule: str | Callable[..., float]) -> Callable[..., float]:
    return formula(rule, VARIABLES) if isinstance(rule, str) else rule


def _checked(rule: Any) -> Any:
    _function(rule)
    return rule


Rule = Annotated[
    str | Callable[..., float],
    BeforeValidator(lambda rule: str(rule) if type(rule) in (int, float) else rule),
    AfterValidator(_checked),
    WithJsonSchema({"type": ["string", "number"]}),
]


class General(Acceptance):
    """Any a_n, as a formula in n, T, delta, old and new, or a Python function of those five."""

    rule: Rule = Field(alias="probability", description="a_n; it is cut off at 0 and at 1.")
    limit: Rule | None = Field(None, description="Its limit as n grows, for `converge`.")

    @cached_property
    def function(self) -> Callable[..., float]:
        return _function(self.rule)

    @cached_property
    def limit_function(self) -> Callable[..., float] | None:
        return None if self.limit is None else _function(self.limit)

    @kernel
    def probability(self, n: int, temperature: float, delta: float, old: float) -> float:
        return _clipped(self.function(n, temperature, delta, old, old + delta))

    def limiting_probability(self, temperature: float, delta: float, old: float) -> float | None:
        if self.limit_function is None:
            return None
        return _clipped(self.limit_function(float("inf"), temperature, delta, old, old + delta))


@kernel
def _clipped(value: float) -> float:
    """Within [0, 1], except that NaN stays NaN for the driver to report."""
    return 0.0 if value < 0 else 1.0 if value > 1 else float(value)
