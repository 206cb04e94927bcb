"""What `check` returns."""

import textwrap
from dataclasses import asdict, dataclass, field
from typing import Literal

from annealer.report.summary import printable
from annealer.result.store import to_json

Status = Literal["ok", "failed", "warning", "skipped"]


@dataclass(frozen=True)
class Finding:
    check: str
    status: Status
    message: str = ""
    method: str | None = None
    """Such as "Knapsack.propose", for a failure that can be pinned on one."""
    case: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Speed:
    steps_per_second: float
    engine: str
    rung: int
    advice: str


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...]
    speed: Speed | None
    seed: int

    @property
    def failures(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "failed"]

    @property
    def ok(self) -> bool:
        return not self.failures

    def to_json(self) -> str:
        speed = asdict(self.speed) if self.speed else dict.fromkeys(Speed.__annotations__)
        head = {"format": 1, "ok": self.ok, "seed": self.seed}
        return to_json(head | speed | {"checks": self.findings})

    def __repr__(self) -> str:
        lines = [line for finding in self.findings for line in _lines(finding)]
        if speed := self.speed:
            rate = f"{float(f'{speed.steps_per_second:.3g}'):,.0f} steps a second"
            lines += ["", f"{rate} on rung {speed.rung} ({speed.engine})."]
            lines += textwrap.wrap(speed.advice, 96)
        if not self.ok:
            lines += ["", f"{len(self.failures)} failed. Seed {self.seed} repeats these cases."]
        return "\n".join(map(printable, lines))


def _lines(finding: Finding) -> list[str]:
    head = f"{'FAILED' if finding.status == 'failed' else finding.status:<8} {finding.check}"
    if finding.status in ("ok", "skipped"):
        return [f"{head}: {finding.message}" if finding.message else head]
    text = f"{finding.method} {finding.message}" if finding.method else finding.message
    body = [part for line in text.splitlines() for part in textwrap.wrap(line, 87)]
    width = max(map(len, finding.case), default=0)
    body += [f"  {key:<{width}}  {value}" for key, value in finding.case.items()]
    return [head, *(" " * 9 + line for line in body)]
