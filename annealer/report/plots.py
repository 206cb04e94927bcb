"""Pictures of a result: the solution, which the problem draws, and the course of the search."""

from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FormatStrFormatter, NullFormatter, PercentFormatter

from annealer.report.figures import new_figure, save_figure
from annealer.result.result import Result

_MOST_RUNS_DRAWN = 30


def plot_result(result: Result, file: str | Path | None) -> Figure:
    drawable = _drawable(result)
    with new_figure(12 if drawable else 7, 6) as figure:
        if drawable:
            grid = figure.add_gridspec(1, 2, width_ratios=[6, 5])
            _draw_solution(result, figure.add_subfigure(grid[0]).subplots())
            _draw_trace(result, figure.add_subfigure(grid[1]))
        else:
            _draw_trace(result, figure)
    if file is not None:
        save_figure(figure, Path(file))
    return figure


def save_pictures(result: Result, folder: Path) -> None:
    with new_figure(7, 6) as figure:
        _draw_trace(result, figure)
    save_figure(figure, folder / "trace.png")
    if _drawable(result):
        with new_figure(8, 7) as figure:
            _draw_solution(result, figure.subplots())
        save_figure(figure, folder / "solution.png")


def _drawable(result: Result) -> bool:
    problem = result.problem
    return problem is not None and (problem.defines("draw") or problem.defines("draw_result"))


def _draw_solution(result: Result, axes: Axes) -> None:
    assert result.problem is not None
    axes.set_title(f"{result.objective_name} {result.objective:.8g}")
    result.problem.draw_result(result, axes)


def _draw_trace(result: Result, figure: Any) -> None:
    energy, temperature, rate = figure.subplots(3, sharex=True, height_ratios=[2, 1, 1])
    trace, problem = result.trace, result.problem

    def shown(energies: Any) -> Any:
        return problem.objective(energies) if problem else energies

    others = [run.trace for run in result.runs[:_MOST_RUNS_DRAWN] if run.trace is not trace]
    for index, other in enumerate(others):
        label = None if index else "best of other runs"
        energy.plot(other.step, shown(other.best_energy), color="0.8", linewidth=0.8, label=label)
    energy.plot(trace.step, shown(trace.energy), linewidth=0.8, label="current")
    energy.plot(trace.step, shown(trace.best_energy), linewidth=1.8, label="best")
    energy.set_ylabel(result.objective_name if problem else "energy")
    energy.ticklabel_format(axis="y", useOffset=False)
    energy.legend(frameon=False)

    temperature.plot(trace.step, trace.temperature, color="C3")
    temperature.set_ylabel("temperature")
    if len(trace) and 0 < trace.temperature.min() < trace.temperature.max() / 20:
        temperature.set_yscale("log")
        temperature.yaxis.set_major_formatter(FormatStrFormatter("%g"))
        temperature.yaxis.set_minor_formatter(NullFormatter())

    rate.plot(trace.step, trace.acceptance_rate, color="C2", linewidth=0.8)
    rate.set(xlabel="step", ylabel="accepted", ylim=(0, None))
    rate.yaxis.set_major_formatter(PercentFormatter(1.0))
    rate.xaxis.set_major_formatter(EngFormatter(sep=""))
    figure.align_ylabels()
