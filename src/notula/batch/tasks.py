"""The pieces of work that a batch hands out. They are the same here, in a child process and on a cluster."""

from __future__ import annotations

import gc
import os
import pickle
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from notula.batch.jobs import OVERLAY, Job

if TYPE_CHECKING:
    from notula.notation.score import Score

PAGES_A_TASK = 3
MUNG = ".mung.xml"

Leaves = list[tuple[Path, int, int]]  # plain tuples, so that the parent need not import the reader


@dataclass(frozen=True)
class Options:
    pages: str | None = None
    model: Path | None = None
    split: bool = False
    overlay: bool = False
    handwritten: bool = False
    mung: bool = False


@dataclass
class Seen:
    """Some pages' sighting, packed: the parent only passes them on."""

    packed: bytes
    seconds: float


@dataclass
class Result:
    files: dict[Path, bytes]
    pages: int
    bars: int
    doubtful_bars: list[int]
    skipped_pages: list[int]
    tablature_pages: list[int]
    hard_pages: list[int]  # read as print, with most of their bars doubtful
    expected_wrong_bars: float
    seconds: float  # of processor time
    thumbnail: bytes = field(repr=False, default=b"")  # of the page with the most doubt


def begin(job: Job, options: Options, keep_overlays: bool, threads: int) -> Result | Leaves:
    """Read a short input whole. For a long one, only list the pages, so that they can be shared out."""
    from notula.reader.recognise.files import list_pages

    leaves = [(Path(str(page.source)), page.place, page.number) for page in list_pages(job.sources, options.pages)]
    if len(leaves) > PAGES_A_TASK:
        return leaves
    os.environ["NOTULA_THREADS"] = str(threads)
    return finish(job, options, keep_overlays, [see(leaves, options)])


def see(leaves: Leaves, options: Options, rehearse: bool = False) -> Seen:
    from notula.reader import pipeline

    start = time.process_time()
    sighting = pipeline.join(
        list(pipeline.see([pipeline.PageSource(*leaf) for leaf in leaves], options.model, options.handwritten))
    )
    if rehearse:
        pipeline.rehearse(sighting)
    return Seen(zlib.compress(pickle.dumps(sighting), 1), time.process_time() - start)


@contextmanager
def _uncollected() -> Iterator[None]:
    """A score is millions of small objects that all stay in use; searching them for garbage takes half the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_uncollected()
def finish(job: Job, options: Options, keep_overlays: bool, parts: list[Seen]) -> Result:
    from notula.notation.formats import WRITERS
    from notula.notation.mung import write_mung
    from notula.reader import pipeline

    start = time.process_time() - sum(part.seconds for part in parts)
    sighting = pipeline.join([pickle.loads(zlib.decompress(part.packed)) for part in parts])
    thumbnails, score = sighting.thumbnails, pipeline.assemble(sighting, job.sources)
    del sighting
    pieces = {job.target: score}
    if options.split and len(movements := score.movements) > 1:
        pieces = {job.target.with_stem(f"{job.target.stem}.{n}"): piece for n, piece in enumerate(movements, 1)}
    files = {}
    for path, piece in pieces.items():
        WRITERS[path.suffix.lower()](piece, buffer := BytesIO())
        files[path] = buffer.getvalue()
    if options.mung:
        for number, path in _page_files(score, job, MUNG).items():
            write_mung(score.mung[number], buffer := BytesIO())
            files[path] = buffer.getvalue()
    if options.overlay:
        _overlays(score, job, keep_overlays)
    doubt = dict.fromkeys(thumbnails, 0.0)
    lead = dict.fromkeys(thumbnails, 0)  # of doubtful bars over sure ones
    for bar in score.bars:
        lead[bar.page] += 1 if bar.doubts else -1
        doubt[bar.page] += 1 - bar.probability
    return Result(
        files=files,
        pages=len(score.graph.pages) - len(score.skipped_pages),
        bars=len(score.bars),
        doubtful_bars=[bar.number for bar in score.doubtful_bars],
        skipped_pages=score.skipped_pages,
        tablature_pages=score.tablature_pages,
        hard_pages=[] if options.handwritten else [page for page, own in lead.items() if own > 0],
        expected_wrong_bars=round(sum(doubt.values()), 2),
        seconds=round(time.process_time() - start, 2),
        thumbnail=thumbnails[max(doubt, key=doubt.__getitem__)],
    )


def _page_files(score: Score, job: Job, ending: str) -> dict[int, Path]:
    numbers = [page.number for page in score.graph.pages if page.number not in score.skipped_pages]
    single = len(score.graph.pages) == 1 and numbers == [1]
    return {n: job.target.with_name(f"{job.target.stem}{'' if single else f'.p{n}'}{ending}") for n in numbers}


def _overlays(score: Score, job: Job, keep: bool) -> None:
    from notula.reader.overlay import write_overlays

    paths = _page_files(score, job, f"{OVERLAY}.png")
    for path in paths.values():
        if keep and path.exists():
            raise job.in_the_way(path)
    job.target.parent.mkdir(parents=True, exist_ok=True)
    write_overlays(score, paths)
