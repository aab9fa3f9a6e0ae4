"""What a worker does for `notula read`. Only workers import the reader, so that the parent stays small."""

from __future__ import annotations

import gc
import os
import pickle
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from notula.batch.inputs import OVERLAY
from notula.batch.jobs import MUNG, Job
from notula.batch.results import Facts, Options, Result
from notula.requests import PageSource, is_saved_reading

if TYPE_CHECKING:
    from notula.notation.score import Score

PAGES_A_TASK = 3

Made = TypeVar("Made")
Use = Callable[["Score", Job, Options, dict[int, bytes], float], Made]  # what is done with a score, as by `make_result`


@dataclass
class ReadPages:
    """What was seen on some pages, packed: the parent only passes it on."""

    packed: bytes
    seconds: float  # of processor time


def list_pages(job: Job, options: Options) -> list[PageSource]:
    from notula.reader.recognise import files

    return files.list_pages(job.sources, options.pages)


def read_or_list(job: Job, options: Options, threads: int, use: Use[Made]) -> Made | list[PageSource]:
    """Read a short input whole. For a long one, only list the pages, so that they can be shared out."""
    if is_saved_reading(job.sources):
        from notula.corrections.archive import read_score

        start = time.process_time()
        return use(read_score(job.sources[0]), job, options, {}, start)
    pages = list_pages(job, options)
    if len(pages) > PAGES_A_TASK:
        return pages
    os.environ["NOTULA_THREADS"] = str(threads)
    return finish(job, options, [read_pages(pages, "", options=options)], use)


def read_pages(pages: list[PageSource], damage: str, *, options: Options, time_bars: bool = False) -> ReadPages:
    """`time_bars` works out the rhythms here too, which spares the one worker that joins all the pages."""
    from notula.reader import pipeline
    from notula.recognisers import choose_recogniser

    start = time.process_time()
    pages = [page._replace(damage=page.damage or damage) for page in pages]
    read = list(pipeline.read_pages(pages, choose_recogniser(options.model, handwritten=options.handwritten)))
    cache = pipeline.time_in_advance([page.record for page in read]) if time_bars else {}
    return ReadPages(zlib.compress(pickle.dumps((read, cache)), 1), time.process_time() - start)


def _join(job: Job, options: Options, parts: list[ReadPages]) -> tuple[Score, dict[int, bytes]]:
    """The score, and the thumbnail of each page with music."""
    from notula.reader import pipeline
    from notula.recognisers import choose_recogniser

    unpacked = [pickle.loads(zlib.decompress(part.packed)) for part in parts]
    pages = [page for read, _ in unpacked for page in read]
    if len({page.record.script for page in pages} - {""}) > 1:
        recogniser = choose_recogniser(options.model, handwritten=options.handwritten)
        pages = pipeline.in_one_script(pages, list_pages(job, options), recogniser)
    cache = {bar: known for _, own in unpacked for bar, known in own.items()}
    score = pipeline.interpret([page.record for page in pages], job.sources, cache or None, pipeline.mung_of(pages))
    return score, {page.record.page.number: page.thumbnail for page in pages}


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """A score is millions of small objects that all stay in use; searching them for garbage takes half the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_no_garbage_collection()
def finish(job: Job, options: Options, parts: list[ReadPages], use: Use[Made]) -> Made:
    start = time.process_time() - sum(part.seconds for part in parts)
    score, thumbnails = _join(job, options, parts)
    return use(score, job, options, thumbnails, start)


def make_result(score: Score, job: Job, options: Options, thumbnails: dict[int, bytes], start: float) -> Result:
    """`start` is the processor time at which the work on it began."""
    from notula.batch.outputs import Outputs

    outputs = Outputs()
    try:
        for path, piece in _pieces(score, job, options.split).items():
            outputs.add(piece, path, options.output)
        files = outputs.files | (_mung_files(score, job) if options.mung else {})
        overlays = _draw_overlays(score, job) if options.overlay else {}
    except BaseException:
        outputs.discard()
        raise
    wrong_bars = _expected_wrong_bars(score)
    facts = Facts(
        pages=len(score.graph.pages) - len(score.skipped_pages),
        bars=len(score.bars),
        doubtful_bars=[bar.number for bar in score.doubtful_bars],
        skipped_pages=score.skipped_pages,
        tablature_pages=score.tablature_pages,
        hard_pages=[] if options.handwritten else _mostly_doubtful_pages(score),
        expected_wrong_bars=round(sum(wrong_bars.values()), 2),
        seconds=round(time.process_time() - start, 2),
        warnings=[*score.warnings, *outputs.warnings],
    )
    worst_page = max(wrong_bars, key=wrong_bars.__getitem__)
    return Result(files, overlays, facts, thumbnails.get(worst_page, b""), outputs.recordings)


def _pieces(score: Score, job: Job, split: bool) -> dict[Path, Score]:
    if split and len(movements := score.movements) > 1:
        return {job.target.with_stem(f"{job.target.stem}.{n}"): piece for n, piece in enumerate(movements, 1)}
    return {job.target: score}


def _mung_files(score: Score, job: Job) -> dict[Path, bytes]:
    from notula.notation.mung import write_mung

    files = {}
    for number, path in _page_paths(score, job, MUNG).items():
        buffer = BytesIO()
        write_mung(score.mung[number], buffer)
        files[path] = buffer.getvalue()
    return files


def _draw_overlays(score: Score, job: Job) -> dict[Path, Path]:
    """A book's overlays are too large to hand back, so each waits in a hidden file beside its place."""
    from notula.files import partial_beside, writing_partial
    from notula.reader.overlay import draw_overlays

    paths = _page_paths(score, job, OVERLAY)
    job.target.parent.mkdir(parents=True, exist_ok=True)
    partials = {path: partial_beside(path) for path in paths.values()}
    try:
        for number, png in draw_overlays(score, set(paths)):
            with writing_partial(partials[paths[number]], paths[number]) as file:
                file.write(png)
    except BaseException:
        for partial in partials.values():
            partial.unlink(missing_ok=True)
        raise
    return partials


def _page_paths(score: Score, job: Job, ending: str) -> dict[int, Path]:
    """A file for each page with music, by its number."""
    skipped = set(score.skipped_pages)
    numbers = [page.number for page in score.graph.pages if page.number not in skipped]
    if len(score.graph.pages) == 1 and numbers == [1]:
        return {1: job.target.with_name(job.target.stem + ending)}
    return {number: job.target.with_name(f"{job.target.stem}.p{number}{ending}") for number in numbers}


def _expected_wrong_bars(score: Score) -> dict[int, float]:
    by_page: dict[int, float] = {}
    for bar in score.bars:
        by_page[bar.page] = by_page.get(bar.page, 0) + 1 - bar.probability
    return by_page


def _mostly_doubtful_pages(score: Score) -> list[int]:
    bars = Counter(bar.page for bar in score.bars)
    doubtful = Counter(bar.page for bar in score.doubtful_bars)
    return [page for page, count in doubtful.items() if 2 * count > bars[page]]
