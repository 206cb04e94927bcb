"""The journal of a study: a line of JSON for each run, written as the run ends.

Each sitting first appends its design, so the last design tells which lines make up the study. No
line is ever rewritten, and one that a kill cut short is skipped.
"""

import contextlib
import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import pydantic
import pydantic_core

from annealer.errors import InputError
from annealer.study.records import Design, Failure, Outcome, Record

FILE = "runs.jsonl"
FORMAT = 1

Outcomes = dict[tuple[str, int], Outcome]  # by the cell's key and the run's number


@dataclass
class Stored:
    design: Design | None = None
    outcomes: Outcomes = field(default_factory=dict)


def read_journal(path: Path) -> Stored:
    stored = Stored()
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}.", file=path) from None
    for line in lines:
        try:
            content = pydantic_core.from_json(line)
        except ValueError:
            continue
        if not isinstance(content, dict):
            continue
        if content.get("format", FORMAT) != FORMAT:
            message = f"has format {content['format']}, which needs a newer annealer."
            raise InputError(message, file=path)
        with contextlib.suppress(pydantic.ValidationError):
            if "design" in content:
                stored.design = Design.model_validate(content["design"])
                stored.outcomes = finished(stored.outcomes)  # that sitting tried the others again
            else:
                outcome = (Failure if "error" in content else Record).model_validate(content)
                stored.outcomes[outcome.key, outcome.run] = outcome
    return stored


def finished(outcomes: Outcomes) -> Outcomes:
    return {run: outcome for run, outcome in outcomes.items() if isinstance(outcome, Record)}


def design_line(design: Design) -> str:
    return f'{{"format":{FORMAT},"design":{design.model_dump_json()}}}\n'


def outcome_lines(outcomes: Iterable[Outcome]) -> str:
    return "".join(outcome.model_dump_json() + "\n" for outcome in outcomes)


class Journal:
    """Appends to the file. A full disk costs the stored copy, not the study."""

    def __init__(self, path: Path, design: Design) -> None:
        self.path, self.broken = path, False
        torn = path.exists() and path.stat().st_size > 0  # its last line may lack its end
        self._append("\n" * torn + design_line(design))

    def add(self, outcomes: list[Outcome]) -> None:
        if outcomes:
            self._append(outcome_lines(outcomes))

    def sync(self) -> None:
        with contextlib.suppress(OSError), self.path.open("ab") as file:
            os.fsync(file.fileno())

    def _append(self, text: str) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(b"\n" * self.broken + text.encode())
        except OSError as error:
            if not self.broken:
                logging.getLogger("annealer").warning("Runs are not being stored: %s", error)
            self.broken = True
