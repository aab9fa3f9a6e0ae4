"""Which symbols the detector is weak at, on engravings by three programs that it was not trained on.

    python benchmarks/symbols CACHE_FOLDER [MODEL] [-v]

It needs musescore3, lilypond, abcm2ps and ps2pdf. Each line of music is engraved once, into the cache, and shown to
the detector at its usual scale, clean and worn. A symbol is found if it comes in the right order from left to right
and is read right: a head's step and shape, a fret's string and number, a rest's count of bars. Whatever else is
reported as that feature, on any line, is a false alarm, so a misreading counts as both. -v lists the errors.
"""

import hashlib
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from pathlib import Path
from random import Random
from types import ModuleType

import abcm2ps
import cv2
import lilypond
import musescore
import numpy as np
import pypdfium2
from found import found
from music import COMPOSERS, Finding, Line, truth

from notula.notation.vocabulary import SPACE
from notula.reader.recognise.detector import SHIPPED, Detector
from notula.training.synthesis.drawing.degrade import degrade
from notula.training.synthesis.drawing.draw import SUPERSAMPLE

ENGRAVERS = (musescore, lilypond, abcm2ps)
LINES = 4  # of each kind
BLOCK = 16 * SUPERSAMPLE  # an image's sides are multiples of this
MARGIN = 2 * BLOCK


def lines_for(engraver: ModuleType) -> dict[str, Line]:
    able = [compose for compose in COMPOSERS if compose.__name__ not in engraver.CANNOT]
    names = {f"{compose.__name__}-{i}": compose for compose in able for i in range(LINES)}
    return {name: compose(Random(f"{engraver.__name__} {name}")) for name, compose in names.items()}


def ink_of(page: pypdfium2.PdfPage, points_a_space: float) -> np.ndarray:
    """As the synthesiser draws it: white on black, and larger than the detector sees it."""
    ink = 255 - page.render(scale=SUPERSAMPLE * SPACE / points_a_space, grayscale=True).to_numpy().squeeze()
    x, y, width, height = cv2.boundingRect(ink)
    padding = [(MARGIN, MARGIN + -side % BLOCK) for side in (height, width)]
    return np.pad(ink[y : y + height, x : x + width], padding)


def pictures(engraver: ModuleType, cache: Path) -> Iterator[tuple[str, Line, np.ndarray]]:
    lines = lines_for(engraver)
    paths = {
        name: cache
        / f"{engraver.__name__}-{name}-{hashlib.sha256(engraver.source([line]).encode()).hexdigest()[:8]}.png"
        for name, line in lines.items()
    }
    if missing := [name for name, path in paths.items() if not path.exists()]:
        with tempfile.TemporaryDirectory() as scratch:
            files = engraver.engrave([lines[name] for name in missing], Path(scratch))
            pages = (page for file in files for page in pypdfium2.PdfDocument(file.read_bytes()))
            for name, page in zip(missing, pages, strict=True):
                cv2.imwrite(paths[name], ink_of(page, engraver.SPACE))
    for name, line in lines.items():
        yield name, line, cv2.imread(paths[name], cv2.IMREAD_GRAYSCALE)


def by_feature(findings: Iterable[Finding]) -> dict[str, list[object]]:
    lists = defaultdict(list)
    for feature, value in findings:
        lists[feature].append(value)
    return lists


def compare(line: Line, findings: Iterable[Finding], place: str) -> Iterator[tuple[str, Counter]]:
    wanted, got = by_feature(truth(line)), by_feature(findings)
    for feature in sorted({*wanted, *got}):
        blocks = SequenceMatcher(None, wanted[feature], got[feature], autojunk=False).get_matching_blocks()
        right = sum(block.size for block in blocks)
        if "-v" in sys.argv and wanted[feature] != got[feature]:
            print(f"{place}, {feature}: wanted {wanted[feature]}, got {got[feature]}", file=sys.stderr)
        yield feature, Counter(printed=len(wanted[feature]), right=right, false=len(got[feature]) - right)


def measure(detector: Detector, cache: Path) -> dict[str, dict[tuple[str, str], Counter]]:
    """For each feature, the counts for each engraver and state."""
    tallies = defaultdict(lambda: defaultdict(Counter))
    for engraver in ENGRAVERS:
        rng = np.random.default_rng(0)
        for name, line, ink in pictures(engraver, cache):
            for state, clean in (("clean", 1), ("worn", 0)):
                findings = found(detector(degrade(ink.copy(), rng, clean)))
                for feature, counts in compare(line, findings, f"{engraver.__name__} {name} {state}"):
                    tallies[feature][engraver.__name__, state].update(counts)
    return tallies


def cell(counts: Counter) -> str:
    recall = f"{100 * counts['right'] / counts['printed']:.0f}" if counts["printed"] else "-"
    return f"{recall:>4} {counts['false']:<4}"


def main(cache: Path, model: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    tallies = measure(Detector(model), cache)
    names = [engraver.__name__ for engraver in ENGRAVERS]
    print("Percent found, and the number of false alarms")
    print(f"{'':20}{'printed':>8}", *(f"{name:>9}" for name in (*names, "all clean", "all worn")))
    recalls = defaultdict(list)
    for feature, own in sorted(tallies.items()):
        totals = {state: sum((own[name, state] for name in names), Counter()) for state in ("clean", "worn")}
        cells = [cell(counts) for counts in (*(own[name, "clean"] for name in names), *totals.values())]
        print(f"{feature:20}{totals['clean']['printed']:8}", *cells)
        for state, total in totals.items():
            recalls[state] += [total["right"] / total["printed"]] if total["printed"] else []
    for state, own in recalls.items():
        good = sum(recall >= 0.99 for recall in own)
        print(f"{state}: mean {100 * np.mean(own):.1f}% found; {good} of {len(own)} features at 99%")


if __name__ == "__main__":
    cache, *model = (Path(argument) for argument in sys.argv[1:] if argument != "-v")
    main(cache, model[0] if model else SHIPPED)
