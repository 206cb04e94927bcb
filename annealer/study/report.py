"""A study as a page of HTML that stands alone, and as one picture."""

import base64
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import jinja2
import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from annealer.report.figures import new_figure, render, save_figure
from annealer.report.summary import printable
from annealer.study.charts import Chart, Charts, colours, label
from annealer.study.study import Study

_MOST_CHARTED = 8  # instances; the others get their tables only
_MOST_PANELS = 4


def report(study: Study) -> str:
    drawn, tables = colours(study.overall), study.tables()
    sections = []
    for number, (instance, standings) in enumerate(study.standings.items()):
        charts = Charts(study.design, standings, drawn)
        shown = charts.of_the_grid() + charts.of_the_results() + charts.of_the_schedules()
        images = [(chart.title, _image(chart)) for chart in shown if number < _MOST_CHARTED]
        sections.append({"instance": instance, "table": tables[number], "images": images})
    page = _templates().get_template("report.html")
    return page.render(study=study, overall=tables[-1], sections=sections, colours=drawn)


def summary(study: Study) -> str:
    """The tables and the verdict, for a notebook."""
    return _templates().get_template("summary.html").render(study=study)


def picture(study: Study, path: Path | None) -> Figure:
    """A row for each of the first instances: the grid if there is one, or else the progress."""
    drawn, instances = colours(study.overall), list(study.standings.items())[:_MOST_PANELS]
    with _drawing(), new_figure(11, 0.6 + 3.8 * len(instances)) as figure:
        rows = figure.subplots(len(instances), 2, squeeze=False)
        for row, (instance, standings) in zip(rows, instances, strict=True):
            charts = Charts(study.design, standings, drawn)
            progress, spread, *_ = charts.of_the_results()
            grid = charts.of_the_grid()[:: 1 if charts.success is None else 2]
            for axes, chart in zip(row, [*(grid or [progress]), spread], strict=False):
                chart.draw(axes)
                title = ": ".join(filter(None, [instance, chart.title]))
                axes.set_title(label(title, 60), fontsize="medium", loc="left")
        if not grid:
            lines = [Line2D([], [], color=colour) for colour in drawn.values()]
            names = [label(name, 24) for name in drawn]
            figure.legend(lines, names, loc="outside lower center", ncols=5, frameon=False)
    if path is not None:
        save_figure(figure, path)
    return figure


def _image(chart: Chart) -> str:
    with _drawing(), warnings.catch_warnings():
        # Text stays text in the SVG, so the browser finds the glyphs that matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        with new_figure(5, 3.3) as figure:
            chart.draw(figure.subplots())
        with matplotlib.rc_context({"svg.fonttype": "none"}):
            svg = render(figure, "svg")
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


@contextmanager
def _drawing() -> Iterator[None]:
    """Runs may end at an infinite energy, which is left out of the charts in silence."""
    style = {"axes.grid": True, "grid.color": "#ececec", "axes.axisbelow": True}
    with np.errstate(invalid="ignore"), matplotlib.rc_context(style):  # type: ignore[arg-type]
        yield


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["printable"] = printable
    return templates
