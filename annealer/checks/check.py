"""`check`: every check of a run file's three plugins, and the speed of their loop."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from annealer.checks.findings import Doubt, Fault, Skip, raised
from annealer.checks.preflight import require_declarations
from annealer.checks.reach import Reach
from annealer.checks.report import Finding, Report, Speed
from annealer.checks.rules import check_acceptance, check_schedule
from annealer.checks.steps import Steps
from annealer.compile.diagnosis import CompileError
from annealer.config.document import Document, Source
from annealer.config.run import RunSettings
from annealer.errors import InputError, PluginError
from annealer.plugins.acceptance import Acceptance
from annealer.plugins.plugin import Plugin
from annealer.plugins.problem import Problem
from annealer.plugins.schedule import Schedule
from annealer.run import rungs
from annealer.run.solve import solve

TRIAL_SECONDS = 0.3

_ADVICE = {
    1: "Next, rung 2: hold the state in numpy arrays and mark `energy` and `move` "
    "@annealer.kernel. If it must stay Python objects, go to rung 3: `propose` and `commit`.",
    2: "Next, rung 3: replace `move` with `propose` and `commit`, which report the energy change, "
    "so that a step neither copies the state nor recomputes its energy.",
    3: "Next, compile it: hold the state in numpy arrays and mark `propose`, `commit` and "
    "`rollback` @annealer.kernel.",
}


def check(source: Source | Schedule | Acceptance, **settings: Any) -> Report:
    """Check the plugins of a run file or of anything else that `solve` takes, or just one rule.

    `settings` override the file. A fault in a plugin is reported, not raised.
    """
    if isinstance(source, Schedule | Acceptance):
        checks = _Checks(settings.pop("seed", 0), settings.pop("interpret", False))
        for key in settings:
            raise InputError(f"is not a setting for checking a lone {source.kind}.", key=key)
        checks.rule(source)
        return checks.report()
    return check_document(Document.of(source, settings))


def assert_valid(source: Source | Schedule | Acceptance, **settings: Any) -> Report:
    """`check` for a test: it raises AssertionError, with the report, if a check fails."""
    __tracebackhide__ = True
    report = check(source, **settings)
    if not report.ok:
        raise AssertionError(f"A plugin failed its checks.\n{report!r}")
    return report


def check_document(document: Document) -> Report:
    settings = _without_other_commands_keys(document).validate(RunSettings)
    checks = _Checks(settings.seed or 0, settings.interpret)
    with document.blame(), np.errstate(all="ignore"):
        problem = document.build(settings.problem, "solve")
        checks.problem(problem)
        with suppress(InputError):  # these settings are not for sampling
            sampled = document.build(settings.problem, "sample")
            if type(sampled) is not type(problem) and sampled.reversible:
                checks.problem(sampled, " (for `sample`)")
        checks.rule(settings.schedule)
        checks.rule(settings.acceptance)
        if checks.report().ok:
            checks.run("a short search", problem, lambda: checks.time(settings, problem))
    return checks.report()


def _without_other_commands_keys(document: Document) -> Document:
    unknown = document.data.keys() - RunSettings.model_fields
    if unknown:
        from annealer.authoring.schema import FILE_MODELS

        unknown &= {key for model in FILE_MODELS for key in model.model_fields}
    unused = unknown | {"runs"}
    return replace(document, data={k: v for k, v in document.data.items() if k not in unused})


class _Checks:
    def __init__(self, seed: int, interpret: bool) -> None:
        self.seed, self.interpret = seed, interpret
        self.findings: list[Finding] = []
        self.speed: Speed | None = None

    def report(self) -> Report:
        return Report(tuple(self.findings), self.speed, self.seed)

    def run(self, name: str, plugin: Plugin, check: Callable[[], object]) -> bool:
        """Make one check, and tell whether nothing failed."""
        finding = _finding(name, plugin, check)
        self.findings.append(finding)
        return finding.status != "failed"

    def rule(self, rule: Schedule | Acceptance) -> None:
        check: Any = check_schedule if isinstance(rule, Schedule) else check_acceptance
        self.run(f"{rule.kind} '{rule.name}'", rule, lambda: check(rule, self.interpret))

    def problem(self, problem: Problem, remark: str = "") -> None:
        """Each check relies on those before it, so the first failure ends them."""
        started: list[Steps] = []

        def start() -> None:
            rungs.require_contract(problem)
            require_declarations(problem)
            started.append(Steps(problem, self.seed, self.interpret))

        if not self.run(f"problem '{problem.name}'{remark}", problem, start):
            return
        steps, reach = started[0], Reach(started[0])
        checks = {
            "states and copies are separate": steps.copies,
            "randomness follows the seed": steps.seeds,
            "energy changes, rollbacks and indices": steps.changes,
            "the move changes the state": steps.movement,
            "compiled and interpreted agree": steps.agreement,
            "solutions and the objective": steps.solutions,
            "`list_moves` matches the move": reach.listing,
            "the move is reversible": reach.reversibility,
            "the move reaches every state": reach.reachability,
        }
        if not problem.defines("list_moves"):
            del checks["`list_moves` matches the move"]
        for name, check in checks.items():
            if not self.run(name, problem, check):
                return

    def time(self, settings: RunSettings, problem: Problem) -> None:
        shared = {"schedule", "acceptance", "replicas", "start", "interpret"}
        given = {key: value for key, value in settings if key in shared}
        for seconds in (TRIAL_SECONDS, 10 * TRIAL_SECONDS):  # longer, if the energy is very slow
            result = solve(
                settings.problem, **given, time=seconds, workers=1, seed=self.seed, progress=False
            )
            if result.steps >= 20:
                break
        native = rungs.has_kernels(problem)
        rung = 3 if rungs.reports_change(problem) else 2 if native else 1
        advice = "That is the top rung." if native and rung == 3 else _ADVICE[rung]
        for plugin, method in (
            (settings.schedule, "next_stage"),
            (settings.acceptance, "probability"),
        ):
            if native and not rungs.compilable(plugin, method):
                advice += f" Mark {type(plugin).__name__}.{method} @annealer.kernel as well."
        rate = result.steps / max(result.runs[0].seconds, 1e-9)
        self.speed = Speed(rate, result.engine, rung, advice)


def _finding(name: str, plugin: Plugin, check: Callable[[], object]) -> Finding:
    try:
        check()
    except Skip as skip:
        return Finding(name, "skipped", str(skip))
    except Doubt as doubt:
        return Finding(name, "warning", str(doubt))
    except InputError:
        raise
    except CompileError as error:  # whichever check first needs a kernel compiles it
        return Finding("the kernels compile", "failed", str(error))
    except Exception as error:
        if isinstance(error, PluginError) and not isinstance(error, Fault):
            return Finding(name, "failed", str(error))
        found = error if isinstance(error, Fault) else raised(plugin, "", error)
        return Finding(name, "failed", found.message, found.method, found.case)
    return Finding(name, "ok")
