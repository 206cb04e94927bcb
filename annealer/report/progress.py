"""A progress line on stderr, for a terminal only."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from annealer.compile.clock import off_the_clock
from annealer.run.monitor import Callback, Event


@contextmanager
def progress_bar(enabled: bool = True) -> Iterator[Callable[[float, str], None] | None]:
    """A function of the share done and a text, or None where nobody is watching."""
    if not (enabled and sys.stderr.isatty()):
        yield None
        return
    with off_the_clock():
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(bar_width=12), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=1.0)
        yield lambda done, text: progress.update(task, completed=done, description=text)


@contextmanager
def progress_line(objective_name: str, enabled: bool) -> Iterator[list[Callback]]:
    """The callbacks that show a search's progress."""
    best = (math.inf, math.inf)

    def update(event: Event) -> None:
        nonlocal best
        best = min(best, (event.best_energy, event.best_objective))
        assert show is not None
        show(
            event.used,
            f"best {objective_name} {best[1]:.8g}  T {event.temperature:.3g}  "
            f"accepted {event.acceptance_rate:.1%}  {event.seconds_left:.0f} s left",
        )

    with progress_bar(enabled) as show:
        yield [update] if show else []
