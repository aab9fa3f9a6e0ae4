"""Turn scores into a folder of staff images with `labels.tsv`."""

import json
import re
import shutil
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from notula.batch.pool import WorkerPool, cores
from notula.batch.worker import WorkerError
from notula.errors import InputError, UsageError, describe
from notula.staves import encodings
from notula.staves.encodings import Encoding
from notula.staves.labels import CARD, DATASET, LABELS
from notula.staves.parts import single_staves
from notula.staves.pictures import PrintedLine, print_lines
from notula.staves.scores import SUFFIXES, open_score
from notula.staves.splits import split_pieces
from notula.staves.symbols import Context, Line, LineStatistics, measure
from notula.tables import write_table
from notula.training.held_out import work_name

_SECONDS = 180  # for a score, and one more for every 20 kB of it
_FARTHEST_STEP = 17  # notes go further only when they were meant for the other staff of a keyboard part


@dataclass(frozen=True)
class Recipe:
    encoding: Encoding = "advance"
    height: int = 100
    edges: bool = False  # show the edges of the neighbouring staves
    marks: bool = False  # keep lyrics, dynamics and the like
    worn: bool = False
    only: str | None = None  # "monophonic" or "polyphonic"
    held_out: float = 0.1
    seed: int = 0


class MadeStaff(NamedTuple):
    image: str
    tokens: str
    measures: LineStatistics


@dataclass
class DatasetSummary:
    staves: list[LineStatistics] = field(default_factory=list)
    splits: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)  # staves, by the reason
    failures: list[str] = field(default_factory=list)  # of whole scores


def make_dataset(
    scores: Sequence[Path],
    folder: Path,
    recipe: Recipe = Recipe(),
    *,
    workers: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> DatasetSummary:
    """The folder appears only when it is complete, and not at all if no staff could be made."""
    if recipe.encoding in encodings.MONOPHONIC and recipe.only == "polyphonic":
        raise UsageError(f"the {recipe.encoding} encoding is for monophonic staves only")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder}: this exists already; name a new or empty folder")
    paths, outcome = _find(scores), DatasetSummary()
    folder.resolve().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.resolve().parent, prefix=".notula-") as name:
        draft = Path(name, "dataset")
        made: dict[Path, list[MadeStaff]] = {}
        with WorkerPool(workers or cores()) as pool:  # Verovio can crash or hang on an odd file
            jobs = [
                pool.submit(_engrave, path, draft, _image_folder(i, path), recipe, seconds=_seconds_for(path))
                for i, path in enumerate(paths, 1)
            ]
            for done, (path, job) in enumerate(zip(paths, jobs, strict=True), 1):
                try:
                    staves, left_out = job.result()
                    made |= {path: staves} if staves else {}
                    outcome.left_out += left_out
                except WorkerError as error:
                    shutil.rmtree(draft / _image_folder(done, path), ignore_errors=True)
                    outcome.failures.append(f"{path}: cannot be engraved ({error})")
                except (InputError, OSError) as error:
                    outcome.failures.append(describe(error))
                if progress:
                    progress(done, len(paths))
        if made:
            _write_labels(draft, made, recipe, outcome)
            folder.mkdir(exist_ok=True)
            for entry in "images", CARD, LABELS:
                (draft / entry).replace(folder / entry)
    return outcome


def _find(given: Sequence[Path]) -> list[Path]:
    paths: dict[Path, Path] = {}
    for source in given:
        inside = sorted(source.rglob("*")) if source.is_dir() else []
        found = [p for p in inside if p.suffix.lower() in SUFFIXES and not p.name.startswith(".") and p.is_file()]
        paths |= {path.resolve(): path for path in found or [source]}
    return list(paths.values())


def _image_folder(number: int, score: Path) -> str:
    return f"images/{number:04}-{re.sub('[^A-Za-z0-9]+', '-', score.stem)[:40]}".rstrip("-")


def _write_labels(folder: Path, made: dict[Path, list[MadeStaff]], recipe: Recipe, outcome: DatasetSummary) -> None:
    splits = split_pieces(map(work_name, made), recipe.held_out)
    rows = []
    for path, staves in made.items():
        split = splits[work_name(path)]
        outcome.splits[split] += len(staves)
        outcome.staves += [staff.measures for staff in staves]
        rows += [(image, tokens, split, path.as_posix(), int(m.polyphonic), int(m.hard)) for image, tokens, m in staves]
    write_table(folder / LABELS, ["image", "tokens", "split", "source", "polyphonic", "hard"], rows)
    card = DATASET.stamp(asdict(recipe))
    (folder / CARD).write_text(json.dumps(card, indent=2) + "\n", encoding="utf-8")


def _seconds_for(path: Path) -> float:
    size = path.stat().st_size if path.is_file() else 0
    return _SECONDS + size / 20_000 * (20 if path.suffix.lower() in (".mxl", ".mscz") else 1)


def _engrave(path: Path, root: Path, folder: str, recipe: Recipe) -> tuple[list[MadeStaff], Counter[str]]:
    if path.is_dir():
        raise InputError(path, "no scores in this folder")
    path.stat()  # a missing file is named as such, whatever its suffix
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(path, "not a MusicXML, MXL, MEI, kern or MuseScore file")
    made: list[MadeStaff] = []
    left_out: Counter[str] = Counter()
    seed = [recipe.seed, zlib.crc32(path.stem.encode(errors="replace"))]
    for part, mei in enumerate(single_staves(open_score(path), marks=recipe.marks), 1):
        for number, printed in enumerate(print_lines(mei, np.random.default_rng([*seed, part])), 1):
            if reason := _unwanted(printed, recipe):
                left_out[reason] += 1
                continue
            rng = np.random.default_rng([*seed, part, number])
            pixels = printed.image(recipe.height, rng, edges=recipe.edges, worn=recipe.worn)
            name = f"{folder}/{part:02}-{number:03}.png"
            (root / folder).mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(cv2.imencode(".png", pixels)[1].tobytes())
            made.append(MadeStaff(name, encodings.write(printed.line, recipe.encoding), measure(printed.line)))
    return made, left_out


def _unwanted(printed: PrintedLine, recipe: Recipe) -> str | None:
    if not printed.line:
        return "with signs that have no token"
    if not (steps := list(_steps(printed.line))):
        return "without notes"
    if max(map(abs, steps)) > _FARTHEST_STEP:
        return "with over six ledger lines"
    texture = "polyphonic" if measure(printed.line).polyphonic else "monophonic"
    only = "monophonic" if recipe.encoding in encodings.MONOPHONIC else recipe.only
    return texture if only not in (None, texture) else None


def _steps(line: Line) -> Iterator[int]:
    context = Context()
    for symbol in (symbol for column in line for symbol in column):
        context.meet(symbol)
        if symbol.pitch:
            yield context.place(symbol.pitch)[0]
