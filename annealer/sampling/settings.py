"""The keys of a run file for `sample`."""

import numbers
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field, field_validator

from annealer.config.run import FileSettings, Start, Stop
from annealer.config.settings import Settings
from annealer.errors import InputError
from annealer.plugins.acceptance import Acceptance

MAX_TEMPERATURES = 1000
MAX_EXCHANGED = 128
MAX_CHAINS = 4096

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class Scan(Settings):
    """Temperatures from `start` to `end`, both included."""

    start: Positive
    end: Positive
    count: int = Field(ge=2, le=MAX_TEMPERATURES)
    spacing: Literal["linear", "geometric"] = "linear"

    def temperatures(self) -> list[float]:
        spaced = np.linspace if self.spacing == "linear" else np.geomspace
        # Rounded, so that 2.3 is not 2.3000000000000003.
        return [float(f"{value:.12g}") for value in spaced(self.start, self.end, self.count)]


def _listed(value: Any) -> Any:
    if isinstance(value, Mapping):
        return Scan(**{str(key): item for key, item in value.items()}).temperatures()
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return [value] if isinstance(value, numbers.Real) else value


class SampleSettings(FileSettings):
    temperatures: Annotated[
        list[Positive], BeforeValidator(_listed, json_schema_input_type=list[float] | float | Scan)
    ] = Field(description="One, a list, or a scan: {start, end, count, spacing}.")
    chains: int = Field(4, ge=1, le=MAX_CHAINS, description="Independent walks a temperature.")
    burn_in: float | None = Field(
        None,
        ge=0,
        allow_inf_nan=False,
        description="Sweeps to discard, which count against `stop`. Default: a fifth of it.",
    )
    thin: Positive = Field(1.0, description="Sweeps from one measurement to the next.")
    draws: int = Field(2000, ge=16, description="The most draws that a chain keeps.")
    exchange: bool = Field(False, description="Swap states between neighbouring temperatures.")
    keep_states: bool = Field(False, description="Keep the solution of each draw.")
    scale: Positive | Literal["auto"] = Field(
        "auto", description="The step scale of the move. `auto` tunes it during the burn-in."
    )
    start: Start = None

    @field_validator("temperatures")
    @classmethod
    def _distinct(cls, temperatures: list[float]) -> list[float]:
        if not 1 <= len(temperatures) <= MAX_TEMPERATURES:
            raise ValueError(f"must hold 1 to {MAX_TEMPERATURES} values, not {len(temperatures)}.")
        for index, temperature in enumerate(temperatures):
            if temperature in temperatures[:index]:
                raise ValueError(f"has {temperature:g} twice. For more walks, raise `chains`.")
        return temperatures

    @field_validator("acceptance")
    @classmethod
    def _balanced(cls, acceptance: Acceptance) -> Acceptance:
        if not acceptance.detailed_balance:
            raise ValueError(
                f"'{acceptance.name}' does not declare detailed balance, so its draws would not "
                "follow exp(-energy / T). Leave `acceptance` out to sample with the default rule."
            )
        return acceptance

    @field_validator("stop")
    @classmethod
    def _by_budget(cls, stop: Stop) -> Stop:
        for key in ("target", "stall"):
            if getattr(stop, key) is not None:
                raise InputError("would bias the draws. Use steps, sweeps or time.", key=key)
        for key in ("steps", "sweeps"):
            if getattr(stop, key) == 0:
                raise InputError("must be above 0 to draw anything.", key=key)
        return stop

    @field_validator("exchange")
    @classmethod
    def _has_neighbours(cls, exchange: bool, info: Any) -> bool:
        count = len(info.data.get("temperatures", (0, 0)))
        if exchange and not 2 <= count <= MAX_EXCHANGED:
            raise ValueError(f"needs 2 to {MAX_EXCHANGED} temperatures, not {count}.")
        return exchange
