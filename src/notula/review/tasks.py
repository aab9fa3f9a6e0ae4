"""What the worker processes do."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np

from notula.corrections.folder import Contents, Folder, PagePlace
from notula.corrections.reading import CorrectedReading
from notula.corrections.stored_page import StoredPage, picture
from notula.errors import InputError
from notula.files import replacing
from notula.notation.engraver import Engraver, EngravingError
from notula.notation.export import export
from notula.notation.options import OutputOptions, Paper
from notula.notation.score import Score
from notula.notation.score_data import ScoreData
from notula.notation.warning import ScoreWarning
from notula.reader import pipeline
from notula.reader.geometry import Area, Transform
from notula.reader.interpret.score import dismissed
from notula.reader.recognise.files import PageSource, list_pages, open_document
from notula.reader.recognise.text.scripts import usual_script
from notula.recognisers import choose_recogniser
from notula.review.page_warnings import WarningView, summarise
from notula.review.summary import Summary, stamp_of

_OF_INTERPRETING = ("unsure_frame",)  # the kinds of warning that no page holds
_SMALL_PAGE = 240  # pixels along its longer side
_TRACK = "track"
_UNITS = 18  # Verovio's in a staff space
_ENGRAVING = {
    "breaks": "encoded",
    "adjustPageHeight": True,
    "pageHeight": 60000,
    "pageMarginTop": 10,
    "pageMarginBottom": 20,
    "pageMarginLeft": 3 * _UNITS,
    "pageMarginRight": 2 * _UNITS,
    "header": "none",
    "footer": "none",
    "condense": "none",
    "minLastJustification": 0,
    "spacingLinear": 0.15,
    "spacingStaff": 10,
    "lyricSize": 4,
    "svgViewBox": True,
    "svgFormatRaw": True,
    "xmlIdChecksum": True,  # the same music gives the same SVG
}
_ENGRAVER = Engraver(**_ENGRAVING)


@contextmanager
def _named(folder: Folder, names: list[str]) -> Iterator[list[Path]]:
    """Gives the stored files, and has errors speak of them by the names that the user knows."""
    paths = [folder.source(i, name) for i, name in enumerate(names)]
    try:
        yield paths
    except InputError as error:
        known = dict(zip(map(str, paths), names, strict=True))
        raise InputError(known.get(str(error.source), names[0]), error.cause) from None


def list_sheets(folder: Folder, names: list[str], pages: str | None) -> list[PagePlace]:
    with _named(folder, names) as paths:
        places = {path: i for i, path in enumerate(paths)}
        return [PagePlace(places[Path(str(page.source))], page.place, page.number) for page in list_pages(paths, pages)]


def read_sheets(folder: Folder, names: list[str], pictures: bool, sheets: list[PagePlace], damage: str) -> None:
    for sheet in sheets:
        read_sheet(folder, names, sheet, pictures, damage)


def read_sheet(folder: Folder, names: list[str], sheet: PagePlace, pictures: bool, damage: str = "") -> None:
    contents = folder.contents()
    script = folder.script_file.read_text() if folder.script_file.exists() else ""
    with _named(folder, names) as paths:
        turn = contents.turns.get(sheet.number)
        wanted = PageSource(paths[sheet.source], sheet.place, sheet.number, names[sheet.source], damage, script, turn)
        recogniser = choose_recogniser(handwritten=contents.handwritten, upright=turn is not None)
        (read,) = pipeline.read_pages([wanted], recogniser)
        page = StoredPage.of(read.record)
        folder.page_file(sheet.number).parent.mkdir(exist_ok=True)
        if not script and (own := usual_script([page.record.script])):
            with replacing(folder.script_file) as file:
                file.write(own.encode())
        if pictures and page.crops:
            pixels = _pixels(folder, contents, sheet.number)
            for system, crop in enumerate(page.crops):
                with replacing(folder.picture_file(sheet.number, system)) as file:
                    file.write(picture(pixels, page.record.transform, crop))
    summarise(folder, page.record)
    folder.save_page(page)  # last, because its presence says that the page is done


def _pixels(folder: Folder, contents: Contents, number: int) -> np.ndarray:
    """As they are read, and so turned if a person has asked for that."""
    sheet = next(sheet for sheet in contents.sheets if sheet.number == number)
    with _named(folder, contents.names) as paths, open_document(paths[sheet.source]) as document:
        return np.ascontiguousarray(np.rot90(document.pixels(sheet.place), -contents.turns.get(number, 0)))


def part_of_page(folder: Folder, number: int, transform: Transform, crop: Area) -> bytes:
    return picture(_pixels(folder, folder.contents(), number), transform, crop)


def whole_page(folder: Folder, number: int) -> bytes:
    """Small, as a JPEG."""
    pixels = _pixels(folder, folder.contents(), number)
    step = max(pixels.shape) / _SMALL_PAGE
    return picture(pixels, Transform(xx=step, yy=step), Area(0, 0, *np.divide(pixels.shape[::-1], step)), zoom=1)


def whole_score(folder: Folder) -> Score:
    """The last one is kept, since people download one part or format after another."""
    contents = folder.contents()
    state = contents.model_dump_json(), folder.history().model_dump_json(), len(folder.pages_read(contents))
    return _score_as_of(folder.path, state)


@lru_cache(maxsize=1)
def _score_as_of(path: Path, state: tuple[str, str, int]) -> Score:
    return CorrectedReading(Folder(path)).score()


def sum_up(folder: Folder) -> None:
    summary = Summary(stamp=stamp_of(folder, len(folder.pages_read(folder.contents()))))
    try:
        reading = CorrectedReading(folder)
        score = reading.score()
    except InputError as error:
        summary.error = error.cause
    except Exception:  # or the list would ask again for ever
        summary.error = "the saved reading is damaged"
    else:
        summary.title, summary.to_check = reading.title, len(score.doubtful_bars)
        summary.dismissed = sorted(dismissed(reading.pages.values()))
        summary.warnings = [WarningView(**own._asdict()) for own in score.warnings if own.kind in _OF_INTERPRETING]
    summary.save(folder)


def write_score(folder: Folder, target: Path, options: OutputOptions) -> list[ScoreWarning]:
    score = whole_score(folder)
    return score.warnings + export(score, target, options).warnings


def write_tracks(folder: Folder, target: Path, stem: str, suffix: str, options: OutputOptions) -> list[ScoreWarning]:
    """A ZIP of practice tracks. The user's `stem` names its members, and no file on the disk."""
    score = whole_score(folder)
    with TemporaryDirectory(dir=target.parent) as scratch:
        paths, warnings = export(score, Path(scratch, f"{_TRACK}{suffix}"), options)
        with replacing(target) as file, ZipFile(file, "w") as tracks:
            for path in paths:
                tracks.write(path, stem + path.name.removeprefix(_TRACK))
    return score.warnings + warnings


def engrave_pages(score: ScoreData, paper: Paper) -> list[str]:
    from notula.notation.pdf.document import engraved_pages  # its libraries take a while to import

    return list(engraved_pages(score, paper, for_browser=True))


def engrave(musicxml: str, page: int, width: float) -> str:
    """One page of this music as SVG, `width` staff spaces wide."""
    try:
        toolkit = _ENGRAVER.load(musicxml, pageWidth=round(max(width, 40) * _UNITS))
    except EngravingError:
        return ""
    return str(toolkit.renderToSVG(page))
