"""Turn scans and corrected readings into model-labelled sheets."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from notula.batch.pool import WorkerPool, cores
from notula.batch.worker import WorkerError
from notula.corrections.archive import SUFFIX, unpack
from notula.corrections.folder import Folder
from notula.corrections.reading import CorrectedReading
from notula.errors import InputError, describe
from notula.notation.vocabulary import SPACE
from notula.reader import pipeline
from notula.reader.geometry import Area, Point
from notula.reader.recognise.detector import Detector, load_detector
from notula.reader.recognise.files import DamagedPage, PageSource, list_pages, load_pages
from notula.reader.recognise.files.document import MOST_PAGES
from notula.reader.recognise.normalise import even_light
from notula.reader.recognise.recogniser import Recognised
from notula.reader.recognise.staff_symbols import find_staves
from notula.reader.recognise.symbols import find_symbols
from notula.reader.record import PageRecord, SeenSystem
from notula.training.sources.looks import moved, padded, pool_looks
from notula.training.sources.scan_labels import Picture, label_system

_SECONDS_A_PAGE, _SECONDS_A_READING = 120, 3600  # a worker that needs longer has hung
_NAME_LENGTH = 16


def build(files: Sequence[Path], folder: Path, model: Path, report: Callable[[str], None]) -> Iterator[tuple[int, int]]:
    """Label what the folder lacks, yielding how many are done of how many. What cannot be used is reported.

    Beside the sheets, each page or reading leaves its score, which shows that it is done and can be engraved anew.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with WorkerPool(cores()) as pool:
        tasks = []
        for path in files:
            try:
                for page, stem in _unlabelled(path, folder):
                    if page:
                        tasks.append((path, pool.submit(_label_page, page, stem, model, seconds=_SECONDS_A_PAGE)))
                    else:
                        tasks.append((path, pool.submit(_label_saved, path, stem, model, seconds=_SECONDS_A_READING)))
            except (InputError, OSError) as error:
                report(f"{describe(error)}; left out")
        for done, (path, task) in enumerate(tasks, 1):
            try:
                task.result()
            except (InputError, OSError, WorkerError) as error:
                report(f"{error if isinstance(error, InputError) else f'{path}: {describe(error)}'}; left out")
            yield done, len(tasks)


def _unlabelled(path: Path, folder: Path) -> list[tuple[PageSource | None, Path]]:
    """Each page, or a saved reading as a whole, with the start of its sheets' names. These go by the content."""
    pages: Sequence[PageSource | None] = [None] if path.suffix.lower() == SUFFIX else list_pages([path], None)
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:_NAME_LENGTH]
    stems = [folder / f"{digest}-{number}" for number in range(len(pages))]
    return [(page, stem) for page, stem in zip(pages, stems, strict=True) if not _score_path(stem).exists()]


def _score_path(stem: Path) -> Path:
    return stem.with_suffix(".mxl")


def _label_page(wanted: PageSource, stem: Path, model: Path) -> None:
    (loaded,), detector = load_pages([wanted]), load_detector(model)
    if isinstance(loaded, DamagedPage):
        raise InputError(loaded.page.source, f"page {wanted.place + 1} is damaged")
    if not (found := find_symbols(loaded.pixels, detector, loaded.page)):
        raise InputError(loaded.page.source, f"no music found on page {wanted.place + 1}")
    output = pool_looks(found.output, found.image.ink, detector)
    record = pipeline.lay_out(
        replace(Recognised.of(loaded.page, found), output=output, staves=find_staves(output).kept)
    )
    picture = Picture(found.image.ink, Point(0, 0), output.symbols)
    _save([record], lambda page, system: picture, stem, Path(loaded.page.source))


def _label_saved(path: Path, stem: Path, model: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        unpack(path, str(path), folder := Folder(Path(scratch)), MOST_PAGES)
        if folder.contents().handwritten:
            raise InputError(path, "it was read as handwriting")
        reading = CorrectedReading(folder)

        def picture(page: PageRecord, system: SeenSystem) -> Picture:
            pixels = cv2.imdecode(np.frombuffer(reading.picture_of(page, system), np.uint8), cv2.IMREAD_GRAYSCALE)
            if pixels is None:
                raise InputError(path, f"a picture of page {page.page.number} is damaged")
            return _look_at(pixels, reading.stored[page.page.number].crop_of(system), load_detector(model))

        _save(list(reading.pages.values()), picture, stem, path)


def _look_at(pixels: np.ndarray, crop: Area, detector: Detector) -> Picture:
    size = round(crop.width * SPACE), round(crop.height * SPACE)
    ink = padded(even_light(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)))
    corner = Point(crop.left, crop.top)
    return Picture(ink, corner, [moved(own, 1, corner) for own in pool_looks(detector(ink), ink, detector).symbols])


def _save(
    pages: list[PageRecord], picture_of: Callable[[PageRecord, SeenSystem], Picture], stem: Path, source: Path
) -> None:
    cache = pipeline.time_in_advance(pages)
    score = pipeline.interpret(pages, [source], cache)
    bars = pipeline.settle_bars(pipeline.decide_frame(pages), cache)
    for number, (system, grouped) in enumerate(groupby(bars, lambda bar: bar.timed.printed.system)):
        own = list(grouped)
        if sheet := label_system(own, picture_of(own[0].timed.printed.page, system)):
            sheet.save(stem.with_name(f"{stem.name}-{number}.npz"))
    score.write(_score_path(stem))
