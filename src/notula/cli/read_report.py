"""What `notula read` says on standard error: a line for each input, and the totals of a batch."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from notula.batch.jobs import Plan
from notula.batch.results import DoneBefore, Facts, Failed, Outcome
from notula.cli.common import counted, say
from notula.notation.warning import ScoreWarning

_MOST_NUMBERS = 20  # in one list of bars or pages
_MOST_MESSAGES = 10  # for one input and kind of warning; of the rest, only the pages are given


@dataclass
class Report:
    read: int = 0  # these five count inputs
    done_before: int = 0
    failed: int = 0
    damaged: int = 0
    warned: int = 0
    left_out: int = 0
    pages: int = 0
    hard_pages: int = 0
    bars: int = 0
    doubtful_bars: int = 0

    @property
    def has_errors(self) -> bool:
        return bool(self.failed or self.damaged)

    def tell_plan(self, plan: Plan) -> None:
        for failure in plan.failures:
            say(f"notula: {failure}")
        names: dict[tuple[Path, str], list[str]] = defaultdict(list)
        for path, reason in plan.left_out:
            names[path.parent, reason].append(path.name)
        for (folder, reason), own in names.items():
            say(f"{folder}: left out, {reason}: {', '.join(own)}")
        self.failed += len(plan.failures)
        self.left_out += len(plan.left_out)

    def tell(self, outcome: Outcome) -> None:
        if isinstance(outcome, Failed):
            say(f"notula: {outcome.message}")
            self.failed += 1
            return
        facts = outcome.facts
        self.damaged += bool(facts.damaged_pages)
        self.warned += len(facts.warnings) > facts.damaged_pages
        if isinstance(outcome, DoneBefore):
            self.done_before += 1
            if facts.warnings:
                say("; ".join([f"{outcome.job.target}: done before", *_warnings(facts.warnings)]))
            return
        say(f"{', '.join(map(str, outcome.paths))}: {'; '.join(_remarks(facts))}")
        self.read += 1
        self.pages += facts.pages
        self.hard_pages += len(facts.hard_pages)
        self.bars += facts.bars
        self.doubtful_bars += len(facts.doubtful_bars)

    def tell_totals(self) -> None:
        remarks = [f"Read {counted(self.read, 'file')}: {_sizes(self.pages, self.bars, self.doubtful_bars)}"]
        counts = {
            "done before": self.done_before,
            "failed": self.failed,
            "with damaged pages": self.damaged,
            "with warnings": self.warned,
            "left out": self.left_out,
        }
        remarks += [f"{count} {words}" for words, count in counts.items() if count]
        if self.hard_pages:
            remarks.append(f"{counted(self.hard_pages, 'page')} mostly doubtful")
        say("; ".join(remarks))


def _sizes(pages: int, bars: int, doubtful_bars: int) -> str:
    return f"{counted(pages, 'page')}, {counted(bars, 'bar')}, {doubtful_bars or 'none'} to check"


def _remarks(facts: Facts) -> list[str]:
    remarks = [_sizes(facts.pages, facts.bars, len(facts.doubtful_bars))]
    if facts.doubtful_bars:
        remarks[0] += f" ({_listed(facts.doubtful_bars)})"
    remarks += _warnings(facts.warnings)
    warned_of = {warning.page for warning in facts.warnings}
    if skipped := [page for page in facts.skipped_pages if page not in warned_of]:
        remarks.append(f"passed over {_pages(skipped)}, with no music")
    if tablature := [page for page in facts.tablature_pages if page not in warned_of]:
        remarks.append(f"passed over the tablature on {_pages(tablature)}")
    if facts.hard_pages:
        remarks.append(f"{_pages(facts.hard_pages)} mostly doubtful")
    return remarks


def _warnings(warnings: list[ScoreWarning]) -> list[str]:
    """Their messages, errors first."""
    by_kind: dict[str, list[ScoreWarning]] = defaultdict(list)
    for warning in sorted(warnings, key=lambda warning: not warning.is_error):
        by_kind[warning.kind].append(warning)
    messages = []
    for kind, own in by_kind.items():
        messages += [warning.message for warning in own[:_MOST_MESSAGES]]
        rest = own[_MOST_MESSAGES:]
        messages += [warning.message for warning in rest if warning.page is None]
        if pages := sorted({warning.page for warning in rest if warning.page is not None}):
            messages.append(f"likewise ({kind.replace('_', ' ')}) on page {', '.join(map(str, pages))}")
    return messages


def _pages(numbers: list[int]) -> str:
    return f"{'pages' if len(numbers) > 1 else 'page'} {_listed(numbers)}"


def _listed(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:_MOST_NUMBERS]))
    return f"{listed}, ..." if len(numbers) > _MOST_NUMBERS else listed
