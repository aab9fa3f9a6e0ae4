"""Turn a folder of scores into a folder of labelled sheets."""

import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, repeat
from pathlib import Path

import numpy as np
from lxml import etree

from notula.errors import InputError
from notula.notation.musicxml_input import SUFFIXES as MUSICXML
from notula.notation.musicxml_input import read_musicxml
from notula.training.held_out import is_held_out, work_name
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.synthesis.extras.clutter import Clutter
from notula.training.synthesis.music.excerpts import excerpt
from notula.training.synthesis.music.mutate import Mutator

SUFFIXES = (*MUSICXML, ".krn", ".mei")
_INTERVALS = [""] * 8 + ["+M2", "-M2", "+m3", "-M3", "+P4", "-P4", "+P5", "-P5"]
_SECONDS_A_SHEET = 20  # a worker that needs longer has hung

Job = tuple[Path, list[int]]  # a score, and the numbers of the sheets to make from it


def find_scores(folder: Path, *, held_out: bool = False) -> list[Path]:
    scores = sorted(path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)
    if not scores:
        raise InputError(folder, "no MusicXML, MEI or kern files here")
    return [path for path in scores if is_held_out(work_name(path)) == held_out]


def build(source: Path, folder: Path, count: int) -> Iterator[tuple[int, int]]:
    """Engrave the sheets numbered below `count` that the folder lacks, yielding how many are done of how many."""
    if all(_sheet_path(folder, number).exists() for number in range(count)):
        return
    scores = find_scores(source) or find_scores(source, held_out=True)
    folder.mkdir(parents=True, exist_ok=True)
    # Long scores give more sheets, but far from in proportion: variety comes from the number of works.
    weights = np.array([path.stat().st_size * (12 if path.suffix == ".krn" else 1) for path in scores]) ** 0.4
    choices = np.random.default_rng(0).choice(len(scores), count, p=weights / weights.sum())
    jobs: dict[Path, list[int]] = {}
    for number in range(count):
        if not _sheet_path(folder, number).exists():
            jobs.setdefault(scores[choices[number]], []).append(number)
    work = list(jobs.items())
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        counts = threads.map(lambda i: _in_own_process(work[i : i + 30], folder), range(0, len(work), 30))
        yield from zip(accumulate(counts), repeat(sum(map(len, jobs.values()))))


def _sheet_path(folder: Path, number: int) -> Path:
    return folder / f"{number:06}.npz"


def _in_own_process(jobs: list[Job], folder: Path) -> int:
    """Verovio can crash or hang on an odd file, which then costs only that file."""
    context = multiprocessing.get_context("spawn")
    count = sum(len(numbers) for _, numbers in jobs)
    while jobs:
        begun = context.Value("i", 0)
        process = context.Process(target=_make_sheets, args=(jobs, folder, begun), daemon=True)
        process.start()
        seen = -1
        while process.is_alive() and begun.value != seen:
            seen = begun.value
            process.join(_SECONDS_A_SHEET * max(len(numbers) for _, numbers in jobs))
        process.kill()
        jobs = jobs[max(begun.value, 1) :]
    return count


def _make_sheets(jobs: list[Job], folder: Path, begun: "multiprocessing.sharedctypes.Synchronized[int]") -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # Verovio's kern reader chatters
    for path, numbers in jobs:
        begun.value += 1
        score = read_musicxml(path) if path.suffix.lower() in MUSICXML else None
        for number in numbers:
            rng = np.random.default_rng(number)
            if score is None:
                music = path.read_text(encoding="utf-8")
            else:
                passage = excerpt(score, rng, notes=800)
                Mutator(rng).apply(passage)
                music = etree.tostring(passage, encoding="unicode")
            for draft in engrave(music, rng, most=1, transpose=str(rng.choice(_INTERVALS))):
                Clutter(draft, rng).add()
                draft.finish().save(_sheet_path(folder, number))
