"""A table of labelled recordings, read and measured."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from notula.errors import InputError
from notula.tables import Row, read_table
from notula.voice import audio
from notula.voice.copies import Copy
from notula.voice.labels import check_spellings
from notula.voice.measurement import SCREENING_RATES, Measurement, measure, rates_for

MOST_RECORDINGS, MOST_CLASSES = 100_000, 100
_UNKNOWN = {"", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "?", "-"}
_SEXES = {"female": "f", "woman": "f", "w": "f", "male": "m", "man": "m"}

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Recording:
    row: Row
    path: Path
    label: str
    speaker: str
    measurements: dict[int, Measurement]  # by screening rate
    copies: list[Copy] | None = None  # training makes them

    @property
    def age(self) -> float:
        """NaN if unknown."""
        age = None if self.row["age"].casefold() in _UNKNOWN else self.row.number("age")
        return np.nan if age is None else age

    @property
    def sex(self) -> str:
        sex = self.row["sex"].casefold()
        return "" if sex in _UNKNOWN else _SEXES.get(sex, sex)


@dataclass(frozen=True)
class Corpus:
    table: Path
    recordings: list[Recording]
    problems: list[InputError]  # one for each recording that was left out

    @property
    def classes(self) -> list[str]:
        return sorted({recording.label for recording in self.recordings})

    @property
    def sizes(self) -> Counter[str]:
        """How many recordings each class has."""
        return Counter(recording.label for recording in self.recordings)

    @property
    def truth(self) -> np.ndarray:
        """Each recording's index in `classes`."""
        numbers = {label: number for number, label in enumerate(self.classes)}
        return np.array([numbers[recording.label] for recording in self.recordings])

    @property
    def speakers(self) -> np.ndarray:
        return np.array([recording.speaker for recording in self.recordings])

    @property
    def weights(self) -> np.ndarray:
        """A speaker counts once in a class, however often they were recorded."""
        cells = np.unique(self.speakers, return_inverse=True)[1] * MOST_CLASSES + self.truth
        _, owners, counts = np.unique(cells, return_inverse=True, return_counts=True)
        return len(owners) / len(counts) / counts[owners]

    @property
    def rates(self) -> list[int]:
        """The screening rates at which all recordings were measured, the highest first."""
        return [rate for rate in SCREENING_RATES if all(rate in r.measurements for r in self.recordings)]

    def measurements(self, rate: int) -> list[Measurement]:
        return [recording.measurements[rate] for recording in self.recordings]

    def sequences(self, rate: int, words: bool) -> list[np.ndarray]:
        return [measurement.sequence(words) for measurement in self.measurements(rate)]

    def select(self, chosen: Iterable[bool]) -> "Corpus":
        return replace(self, recordings=[r for r, wanted in zip(self.recordings, chosen, strict=True) if wanted])

    def check_speakers(self, fewest: int) -> None:
        _check_classes(self.table, self.recordings, fewest)


def read_corpus(table: str | PathLike[str], progress: Progress | None = None) -> Corpus:
    """Measure the recordings in a table with the columns file, label and optionally speaker, age and sex."""
    table = Path(table)
    rows = read_table(table, ["file", "label"], ["speaker", "age", "sex"])
    if len(rows) > MOST_RECORDINGS:
        raise InputError(table, f"a table may list at most {MOST_RECORDINGS:,} recordings")
    listed, problems = _listed(rows)
    if not listed:
        raise problems[0]
    check_spellings([(recording.label, recording.row) for recording in listed])
    if not problems:
        _check_classes(table, listed, 1)
    recordings = []
    for done, recording in enumerate(listed, 1):
        try:
            sound = audio.read(recording.path)
            measurements = {rate: measure(sound, rate) for rate in rates_for(sound.source_rate)}
            recordings.append(replace(recording, measurements=measurements))
        except InputError as error:
            problems.append(error)
        if progress:
            progress(done, len(listed))
    return Corpus(table, recordings, problems)


def _listed(rows: Sequence[Row]) -> tuple[list[Recording], list[InputError]]:
    """Each file once. Labels and speakers that differ only in case are the same."""
    spellings: dict[str, str] = {}
    found: dict[Path, Recording] = {}
    problems = []
    for row in rows:
        try:
            path = row.path()
        except InputError as error:
            problems.append(error)
            continue
        label = spellings.setdefault(row["label"].casefold(), row["label"])
        speaker = "" if row["speaker"].casefold() in _UNKNOWN else row["speaker"].casefold()
        first = found.setdefault(path.resolve(), Recording(row, path, label, speaker or row["file"].casefold(), {}))
        if first.label != label or first.row["speaker"].casefold() != row["speaker"].casefold():
            raise row.error(f'"{row["file"]}" has another label or speaker on line {first.row.line}')
    return list(found.values()), problems


def _check_classes(table: Path, recordings: Sequence[Recording], fewest_speakers: int) -> None:
    speakers: dict[str, set[str]] = {}
    for recording in recordings:
        speakers.setdefault(recording.label, set()).add(recording.speaker)
    if not 2 <= len(speakers) <= MOST_CLASSES:
        raise InputError(table, f"usable recordings of 2 to {MOST_CLASSES} classes are needed, not {len(speakers)}")
    for label, names in speakers.items():
        if len(names) < fewest_speakers:
            raise InputError(table, f'a class needs at least {fewest_speakers} speakers; "{label}" has {len(names)}')
