"""What a job is asked for, and what comes of it."""

from dataclasses import dataclass, field
from pathlib import Path

from notula.batch.jobs import Job
from notula.notation.options import OutputOptions
from notula.notation.warning import ScoreWarning


@dataclass(frozen=True)
class Options:
    pages: str | None = None
    model: Path | None = None
    split: bool = False
    overlay: bool = False
    handwritten: bool = False
    mung: bool = False
    output: OutputOptions = field(default_factory=OutputOptions)

    @property
    def numbers_files(self) -> bool:
        """Whether a result may come with a file for each piece or page."""
        return self.split or self.overlay or self.mung


@dataclass
class Facts:
    """What the closing line, the manifest and the summary say of a reading."""

    pages: int  # with music
    bars: int
    doubtful_bars: list[int]
    skipped_pages: list[int]
    tablature_pages: list[int]
    hard_pages: list[int]  # read as print, with most of their bars doubtful
    expected_wrong_bars: float
    seconds: float  # of processor time
    warnings: list[ScoreWarning]

    @property
    def damaged_pages(self) -> int:
        return sum(warning.is_error for warning in self.warnings)


@dataclass
class Result:
    """A reading that is not yet written."""

    files: dict[Path, bytes] = field(repr=False)
    overlays: dict[Path, Path]  # each one's place, and the hidden file in which it waits
    facts: Facts
    thumbnail: bytes = field(repr=False)  # of the page with the most doubt; empty for a saved reading
    recordings: dict[Path, Path] = field(default_factory=dict)  # which wait as the overlays do


@dataclass
class Written:
    job: Job
    paths: list[Path]  # without the overlays
    facts: Facts


@dataclass
class DoneBefore:
    job: Job
    facts: Facts


@dataclass
class Failed:
    job: Job
    message: str  # one line, which names the file


Outcome = Written | DoneBefore | Failed
