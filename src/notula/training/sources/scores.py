"""Turn a folder of scores into a folder of labelled sheets."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
from lxml import etree

from notula.batch.pool import WorkerPool, cores
from notula.batch.worker import WorkerError
from notula.errors import InputError
from notula.notation.musicxml_input import SUFFIXES as MUSICXML
from notula.notation.musicxml_input import read_musicxml
from notula.training.held_out import is_held_out, work_name
from notula.training.synthesis.dice import Dice
from notula.training.synthesis.genres import any_genre, make_page
from notula.training.synthesis.sheet import Sheet

SUFFIXES = (*MUSICXML, ".krn", ".mei")
_SECONDS_A_SHEET = 20  # a worker that needs longer has hung; it gets as long again to start
_SCORES_A_WORKER = 30  # a new one then takes over, so that nothing piles up in its memory
_TRIES = 3  # for each sheet
_OFF_THE_PAGE = 10_000  # staff spaces


def find_scores(folder: Path, *, held_out: bool = False) -> list[Path]:
    scores = sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)
    if not scores:
        raise InputError(folder, "no MusicXML, MEI or kern files here")
    return [path for path in scores if is_held_out(work_name(path)) == held_out]


def is_complete(folder: Path, count: int) -> bool:
    return all(_sheet_path(folder, number).exists() for number in range(count))


def build(scores: list[Path], folder: Path, count: int) -> Iterator[tuple[int, int]]:
    """Engrave the sheets numbered below `count` that the folder lacks, yielding how many are done of how many."""
    scores = [path for path in scores if not is_held_out(work_name(path))] or scores
    folder.mkdir(parents=True, exist_ok=True)
    # Long scores give more sheets, but far from in proportion: variety comes from the number of works.
    weights = np.array([path.stat().st_size * (12 if path.suffix == ".krn" else 1) for path in scores]) ** 0.4
    choices = np.random.default_rng(0).choice(len(scores), count, p=weights / weights.sum())
    jobs: dict[Path, list[int]] = {}
    for number in range(count):
        if not _sheet_path(folder, number).exists():
            jobs.setdefault(scores[choices[number]], []).append(number)
    done, total = 0, sum(map(len, jobs.values()))
    with WorkerPool(cores(), tasks_a_worker=_SCORES_A_WORKER) as pool:
        tasks = [
            pool.submit(_make_sheets, path, numbers, folder, seconds=_SECONDS_A_SHEET * (len(numbers) + 1))
            for path, numbers in jobs.items()
        ]
        for task, numbers in zip(tasks, jobs.values(), strict=True):
            with suppress(WorkerError, InputError):  # Verovio can crash or hang on an odd file, which costs only that
                task.result()
            done += len(numbers)
            yield done, total


def _sheet_path(folder: Path, number: int) -> Path:
    return folder / f"{number:06}.npz"


def _make_sheets(path: Path, numbers: list[int], folder: Path) -> None:
    read = cache(partial(_read, path))  # composed music needs no score
    for number in numbers:
        rng = np.random.default_rng(number)
        genre = any_genre(Dice(rng))
        drawn = (make_page(genre, None if genre.composer else read(), rng).finish() for _ in range(_TRIES))
        if sheet := next(filter(_is_all_placed, drawn), None):
            sheet.save(_sheet_path(folder, number))


def _is_all_placed(sheet: Sheet) -> bool:
    """Now and then Verovio leaves a beam or a slur at its mark for "unset", millions of spaces off the page."""
    return all(np.abs(shapes).max(initial=0) < _OFF_THE_PAGE for shapes in (sheet.strokes, sheet.beams, sheet.curves))


def _read(path: Path) -> etree._Element | str:
    return read_musicxml(path) if path.suffix.lower() in MUSICXML else path.read_text(encoding="utf-8")
