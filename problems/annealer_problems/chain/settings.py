from fractions import Fraction
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator, WithJsonSchema, model_validator

import annealer
from annealer import InputError


def _proposal(value: Any) -> Any:
    if isinstance(value, str):
        if value != "uniform":
            raise InputError(f"should be a matrix or 'uniform', not {value!r:.60}.")
        return value
    if hasattr(value, "toarray"):  # a sparse matrix
        return value
    try:
        if isinstance(value, np.ndarray):
            return value.astype(float)
        return np.array([[_probability(entry) for entry in row] for row in value])
    except (TypeError, ValueError, ArithmeticError):
        raise InputError(
            "should be 'uniform', or rows of equal length of numbers such as 0.5 or 1/3."
        ) from None


def _probability(entry: Any) -> float:
    return float(Fraction(entry) if isinstance(entry, str) and "/" in entry else entry)


def _rows(value: Any) -> Any:
    if isinstance(value, str):
        return value
    return (value.toarray() if hasattr(value, "toarray") else value).tolist()


Proposal = Annotated[
    Any,
    PlainValidator(_proposal),
    PlainSerializer(_rows, when_used="json"),
    WithJsonSchema({"anyOf": [{"type": "array"}, {"const": "uniform"}]}),
]


class Chain(annealer.Problem):
    """A finite set of states with costs f, in which state i proposes j with probability Q[i][j]."""

    objective_name = "cost"

    costs: annealer.Array = Field(description="The cost of each state.")
    proposal: Proposal = Field("uniform", description="The matrix Q, row = from; or `uniform`.")
    file: annealer.File | None = Field(None, description="Q as a CSV matrix, for `proposal`.")
    encoding: str = Field("utf-8", description="The file's encoding.")
    labels: list[str | int] | None = Field(None, description="Default: the file's, or 0, 1, ...")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.costs.ndim != 1 or not len(self.costs):
            raise InputError("should be a list with one number for each state.", key="costs")
        if not (finite := np.isfinite(self.costs)).all():
            raise InputError("should be finite.", key=("costs", int(finite.argmin())))
        if self.file is not None and not isinstance(self.proposal, str):
            raise InputError("cannot be given together with `proposal`.", key="file")
        if self.labels is not None and not (
            len(set(map(str, self.labels))) == len(self.labels) == len(self.costs)
        ):
            raise InputError(f"should be {len(self.costs)} different names.", key="labels")
        return self

    def build(self, purpose: annealer.Purpose) -> annealer.Problem:
        from annealer_problems.chain.walk import build_walk

        return build_walk(self, purpose)
