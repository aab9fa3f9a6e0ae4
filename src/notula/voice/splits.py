"""Dividing a corpus into training and test speakers. A split is a mask of the test recordings."""

from pathlib import Path

import numpy as np

from notula.errors import InputError
from notula.hmm.selection import positions
from notula.tables import read_table
from notula.voice.corpus import Corpus

TEST_SHARE = 0.3
MOST_SPLITS = 100
FEWEST_SPEAKERS = 4


def random_splits(corpus: Corpus, count: int = 11, seed: int = 0) -> list[np.ndarray]:
    """70/30 by speaker, with the classes in the same proportion on both sides."""
    corpus.check_speakers(FEWEST_SPEAKERS)
    truth, speakers, rng = corpus.truth, corpus.speakers, np.random.RandomState(seed)
    splits = []
    for _ in range(20 * count):
        if _usable(test := positions(truth, speakers, rng) < TEST_SHARE, truth, speakers):
            splits.append(test)
        if len(splits) == count:
            return splits
    raise InputError(corpus.table, "too few speakers in some class to put it on both sides of a split")


def read_splits(table: Path, corpus: Corpus) -> list[np.ndarray]:
    """From a table with the column speaker and the columns split0, split1 and so on, holding train or test."""
    columns = [f"split{number}" for number in range(MOST_SPLITS + 1)]
    rows = read_table(table, ["speaker"], columns)
    columns = [column for column in columns if any(row[column] for row in rows)]
    if not 0 < len(columns) <= MOST_SPLITS:
        raise InputError(table, f"1 to {MOST_SPLITS} columns named split0, split1 and so on are needed")
    tested: dict[str, list[bool]] = {}
    for row in rows:
        sides = [row[column].casefold() for column in columns]
        if not set(sides) <= {"train", "test"}:
            raise row.error("every split must say train or test")
        marks = [side == "test" for side in sides]
        if tested.setdefault(row["speaker"].casefold(), marks) != marks:
            raise row.error(f'the speaker "{row["speaker"]}" is on both sides of a split')
    truth, speakers = corpus.truth, corpus.speakers
    if missing := set(speakers) - set(tested):
        raise InputError(table, f'the speaker "{min(missing)}" is not listed')
    splits = list(np.array([tested[speaker] for speaker in speakers]).T)
    for column, test in zip(columns, splits, strict=True):
        if not _usable(test, truth, speakers):
            raise InputError(table, f"{column} must leave each class two training speakers and a test speaker")
    return splits


def _usable(test: np.ndarray, truth: np.ndarray, speakers: np.ndarray) -> bool:
    members = (truth == label for label in np.unique(truth))
    return all((test & member).any() and len(set(speakers[member & ~test])) >= 2 for member in members)
