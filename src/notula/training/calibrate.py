"""Fit the probability that a bar is right, on worn engravings of scores that training never saw.

python -m notula.training.calibrate SCORES [MODEL] > doubt.json
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from lxml import etree

import notula
from notula.notation.musicxml_input import read_musicxml
from notula.training.compare import right_bars
from notula.training.sources.scores import MUSICXML, find_scores
from notula.training.synthesis.drawing.printing import print_sheet
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.synthesis.extras.clutter import Clutter
from notula.training.synthesis.music.excerpts import excerpt
from notula.training.synthesis.respace import respace

# A bar is flagged when it has at least this chance of being wrong: checking seven bars to find a
# fault is worth a proofreader's time.
FLAGGED_RISK = 0.15
_RIDGE = 0.5


def examples(folder: Path, model: Path | None, count: int) -> Iterator[tuple[dict[str, float], bool]]:
    """Each read bar's measures, and whether it was right."""
    scores = [path for path in find_scores(folder, held_out=True) if path.suffix in MUSICXML]
    rng = np.random.default_rng(0)
    for index in rng.permutation(len(scores))[:count]:
        passage = excerpt(read_musicxml(scores[index]), rng, notes=350, most_parts=4)
        pages = []
        for draft in engrave(etree.tostring(passage, encoding="unicode"), rng):
            Clutter(draft, rng).add_harmless()
            pages.append(print_sheet(respace(draft.finish(), rng), rng, worn=True))
        try:
            score = notula.read(pages, model=model)
        except notula.InputError:
            continue
        rights = right_bars(passage, score)
        # Where most bars differ, Verovio did not print what the file says.
        if np.mean(rights) > 0.4:
            yield from ((bar.measures, right) for bar, right in zip(score.bars, rights, strict=True) if bar.measures)


def fit(rows: list[tuple[dict[str, float], bool]]) -> dict[str, float]:
    """Logistic regression by Newton's method, for the log odds of a bar being wrong."""
    inputs = np.array([[1, *measures.values()] for measures, _ in rows])
    wrong = np.array([not right for _, right in rows])
    weights = np.zeros(inputs.shape[1])
    ridge = _RIDGE * np.diag(np.arange(len(weights)) > 0)
    for _ in range(25):
        risk = 1 / (1 + np.exp(-inputs @ weights))
        curvature = inputs.T * risk * (1 - risk) @ inputs + ridge
        weights -= np.linalg.solve(curvature, inputs.T @ (risk - wrong) + ridge @ weights)
    return dict(zip(["bias", *rows[0][0]], weights.round(3).tolist(), strict=True)) | {"threshold": 1 - FLAGGED_RISK}


if __name__ == "__main__":
    bars = list(examples(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else None, 130))
    counts = {"bars": len(bars), "wrong": sum(not right for _, right in bars)}
    print(json.dumps({"format": 1, **counts, "weights": fit(bars)}, indent=1))
