"""Fit the probability that a bar is right, on scores that training never saw, engraved by Verovio and MuseScore 3.

python -m notula.training.calibrate SCORES [MODEL] > doubt.json
"""

import json
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np
from lxml import etree

import notula
from notula.notation.musicxml_input import read_musicxml
from notula.notation.score import Score
from notula.reader.recognise.files import Source
from notula.training.compare import Element, right_bars
from notula.training.musescore import convert, worn_pages
from notula.training.sources.scores import MUSICXML, find_scores
from notula.training.synthesis.drawing.printing import print_sheet
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.synthesis.extras.clutter import Clutter
from notula.training.synthesis.music.excerpts import excerpt
from notula.training.synthesis.respace import respace

# A bar is flagged when it has at least this chance of being wrong: checking seven bars to find a
# fault is worth a proofreader's time.
FLAGGED_RISK = 0.15
_FLAGGED_RISK_IN_PRINT = 0.12  # lower, since the few faults that are left there show less clearly
_RIDGE = 0.5
_PASSAGES = 120
_FEWEST_RIGHT = 0.4  # where more bars differ, the engraver did not print what the file says

Example = tuple[dict[str, float], bool]  # a bar's measures, and whether it was right


def passages(folder: Path, rng: np.random.Generator) -> list[Element]:
    scores = [path for path in find_scores(folder, held_out=True) if path.suffix in MUSICXML]
    chosen = rng.permutation(len(scores))[:_PASSAGES]
    return [excerpt(read_musicxml(scores[index]), rng, notes=350, most_parts=4) for index in chosen]


def by_verovio(passage: Element, rng: np.random.Generator) -> list[np.ndarray]:
    pages = []
    for draft in engrave(etree.tostring(passage, encoding="unicode"), rng):
        Clutter(draft, rng).add_harmless()
        pages.append(print_sheet(respace(draft.finish(), rng), rng, worn=True))
    return pages


def by_musescore(music: list[Element], scratch: Path, rng: np.random.Generator) -> Iterator[Sequence[Source]]:
    """Every third as its PDF, and the others worn."""
    paths = [scratch / f"{number}.musicxml" for number in range(len(music))]
    for path, passage in zip(paths, music, strict=True):
        path.write_bytes(etree.tostring(passage, xml_declaration=True, encoding="UTF-8"))
    for number, pdf in enumerate(convert(paths, ".pdf")):
        yield list(worn_pages(pdf, rng)) if number % 3 else [pdf]


def examples_in(score: Score, truth: Element) -> Iterator[Example]:
    rights = right_bars(truth, score)
    if np.mean(rights) > _FEWEST_RIGHT:
        yield from ((bar.measures, right) for bar, right in zip(score.bars, rights, strict=True) if bar.measures)


def examples(folder: Path, model: Path | None) -> Iterator[Example]:
    rng = np.random.default_rng(0)
    music = passages(folder, rng)
    with tempfile.TemporaryDirectory() as scratch:
        half = len(music) // 2
        printed = chain((by_verovio(own, rng) for own in music[:half]), by_musescore(music[half:], Path(scratch), rng))
        for passage, pages in zip(music, printed, strict=True):
            with suppress(notula.InputError):
                yield from examples_in(notula.read(pages, model=model), passage)


def fit(rows: list[Example], flagged_risk: float = FLAGGED_RISK) -> dict[str, float]:
    """Logistic regression by Newton's method, for the log odds of a bar being wrong."""
    inputs = np.array([[1, *measures.values()] for measures, _ in rows])
    wrong = np.array([not right for _, right in rows])
    weights = np.zeros(inputs.shape[1])
    ridge = _RIDGE * np.diag(np.arange(len(weights)) > 0)
    for _ in range(25):
        risk = 1 / (1 + np.exp(-inputs @ weights))
        curvature = inputs.T * risk * (1 - risk) @ inputs + ridge
        weights -= np.linalg.solve(curvature, inputs.T @ (risk - wrong) + ridge @ weights)
    return dict(zip(["bias", *rows[0][0]], weights.round(3).tolist(), strict=True)) | {"threshold": 1 - flagged_risk}


def report(bars: list[Example], flagged_risk: float = FLAGGED_RISK) -> str:
    counts = {"bars": len(bars), "wrong": sum(not right for _, right in bars)}
    return json.dumps({"format": 1, **counts, "weights": fit(bars, flagged_risk)}, indent=1)


if __name__ == "__main__":
    found = examples(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None)
    print(report(list(found), _FLAGGED_RISK_IN_PRINT))
