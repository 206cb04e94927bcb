"""The Acceptance contract: the probability a_n of taking a proposed move."""

from typing import ClassVar

from annealer.plugins.plugin import Plugin


class Acceptance(Plugin):
    """Define `probability`. Mark it `@kernel`, or a compiled problem pays for Python each step."""

    kind = "acceptance"
    _claims = {"probability": ("threshold", "detailed_balance", "limiting_probability")}

    detailed_balance: ClassVar[bool] = False
    """Whether a(delta) / a(-delta) = exp(-delta / T), which `sample` requires."""

    def probability(self, n: int, temperature: float, delta: float, old: float) -> float:
        """The chance that step n, counted from 0, moves from the energy `old` to `old + delta`."""
        raise NotImplementedError

    def threshold(self, n: int, temperature: float, u: float) -> float:
        """Optional: the same rule as the largest change that passes, for u uniform on (0, 1).

        It never rises with u. The vector engine needs it, as a kernel.
        """
        raise NotImplementedError

    def limiting_probability(self, temperature: float, delta: float, old: float) -> float | None:
        """Optional: the limit of a_n as n grows and T tends to `temperature`, for `converge`."""
        return None
