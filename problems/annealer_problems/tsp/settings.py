"""The `tsp` problem's settings. Every start-up imports this, so the rest is imported on use."""

from collections.abc import Hashable
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer, WithJsonSchema, model_validator

import annealer
from annealer import Array, File, InputError, Problem, Purpose

SOURCES = ("file", "points", "matrix", "graph")


def _null_as_infinity(matrix: Any) -> Any:
    """JSON has no infinity, so a saved matrix has null for a missing edge."""
    if not isinstance(matrix, list) or not all(isinstance(row, list) for row in matrix):
        return matrix
    return [[np.inf if cell is None else cell for cell in row] for row in matrix]


def _as_graph(graph: Any) -> Any:
    if graph is None:
        return None
    import networkx as nx

    if isinstance(graph, dict) and {"nodes", "edges"} <= graph.keys():
        try:
            return nx.node_link_graph(graph, multigraph=False, edges="edges")
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"is not node-link data: {error!r}.") from None
    if not isinstance(graph, nx.Graph):
        raise ValueError(f"should be a networkx graph, not {graph!r:.60}.")
    return graph


def _as_node_links(graph: Any) -> Any:
    if graph is None:
        return None
    import networkx as nx

    return nx.node_link_data(graph, edges="edges")


Graph = Annotated[
    Any,
    BeforeValidator(_as_graph),
    PlainSerializer(_as_node_links),
    WithJsonSchema({"type": "object"}),
]


class Tsp(Problem):
    """The shortest route that visits each city once."""

    suffixes = (".tsp", ".atsp", ".csv", ".tsv")
    objective_name = "length"

    file: File | None = Field(None, description="TSPLIB, or CSV of coordinates or of distances.")
    encoding: str = Field("utf-8", description="The file's text encoding, such as cp1252.")
    points: Array | None = Field(None, description="A row of 2 or 3 coordinates for each city.")
    geographic: bool = Field(False, description="`points` are latitude and longitude: use km.")
    matrix: Annotated[Array | None, BeforeValidator(_null_as_infinity)] = Field(
        None, description="The distance from each row to each column; inf for no edge."
    )
    labels: list[Any] | None = Field(None, description="Names for `points` or `matrix`.")
    graph: Graph = Field(None, description="A networkx graph, whose edges alone may be used.")
    weight: str = Field("weight", description="The attribute with the length of a graph's edge.")
    open: bool | None = Field(None, description="A path that does not return. `last` implies it.")
    first: Any = Field(None, description="The label of the city to start from.")
    last: Any = Field(None, description="The label of the city at which an open path ends.")
    fixed: list[tuple[Any, Any]] = Field([], description="Pairs of labels: legs that must be used.")
    move: Literal["large-step", "two-opt"] | None = Field(
        None, description="By default large-step to solve, and two-opt to sample or analyse."
    )

    @model_validator(mode="before")
    @classmethod
    def _keeps_the_labels_of_a_frame(cls, given: dict[str, Any]) -> dict[str, Any]:
        if hasattr(given.get("points"), "columns"):
            return {"labels": list(given["points"].index)} | given
        if hasattr(given.get("matrix"), "columns") and "labels" not in given:
            labels, matrix = annealer.files.unframed(given["matrix"])
            return given | {"labels": labels, "matrix": matrix}
        return given

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        given = [source for source in SOURCES if getattr(self, source) is not None]
        if len(given) != 1:
            found = f", not {' and '.join(given)}" if given else ""
            raise InputError(f"needs one of `file`, `points`, `matrix` and `graph`{found}.")
        if self.labels is not None and given[0] not in ("points", "matrix"):
            raise InputError("is only for `points` or `matrix`.", key="labels")
        if self.geographic and self.points is None:
            raise InputError(
                "is only for `points`. A file says so in its header.", key="geographic"
            )
        if self.last is not None and self.open is False:
            raise InputError("needs `open: true`, since a tour ends where it began.", key="last")
        return self

    def build(self, purpose: Purpose) -> Problem:
        from annealer_problems.tsp.reading.sources import read_route

        if self.move == "two-opt" or (self.move is None and purpose != "solve"):
            from annealer_problems.tsp.two_opt import TwoOpt

            return TwoOpt(route=read_route(self))
        if purpose != "solve":
            raise InputError(
                "should be two-opt here: large-step is not reversible, and its moves cannot be "
                "listed.",
                key="move",
            )
        from annealer_problems.tsp.large_step import LargeStep

        return LargeStep(route=read_route(self))


def networkx_method(
    graph: Any, weight: str = "weight", source: Hashable = None, **settings: Any
) -> list[Any]:
    """A `method` for networkx's `traveling_salesman_problem`: a tour that ends at its first node.

    `settings` are those of `annealer.solve`, such as `time` and `seed`.
    """
    result = annealer.solve(Tsp(graph=graph, weight=weight, first=source), **settings)
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    if result.violation:
        import networkx as nx

        raise nx.NetworkXError(result.violation)
    return [*result.solution, result.solution[0]]
