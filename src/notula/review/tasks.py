"""What the worker processes do."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from notula.errors import InputError
from notula.files import replacing
from notula.notation.engraver import Engraver, EngravingError
from notula.notation.score import Score
from notula.notation.warning import ScoreWarning
from notula.reader import pipeline
from notula.reader.recognise.files import PageSource, list_pages, open_document
from notula.review.draft import Draft
from notula.review.folder import Folder, Sheet
from notula.review.page_warnings import summarise, warnings_of
from notula.review.scan import picture, place_on_scan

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


def list_sheets(folder: Folder, names: list[str], pages: str | None) -> list[Sheet]:
    with _named(folder, names) as paths:
        places = {path: i for i, path in enumerate(paths)}
        return [Sheet(places[Path(str(page.source))], page.place, page.number) for page in list_pages(paths, pages)]


def read_sheets(folder: Folder, names: list[str], pictures: bool, sheets: list[Sheet], damage: str) -> None:
    for sheet in sheets:
        read_sheet(folder, names, sheet, pictures, damage)


def read_sheet(folder: Folder, names: list[str], sheet: Sheet, pictures: bool, damage: str = "") -> None:
    with _named(folder, names) as paths:
        wanted = PageSource(paths[sheet.source], sheet.place, sheet.number, names[sheet.source], damage)
        (sighting,) = pipeline.see([wanted])
        sighting.thumbnails.clear()
        page = place_on_scan(sighting)
        folder.page_file(sheet.number).parent.mkdir(exist_ok=True)
        if pictures and page.crops:
            with open_document(paths[sheet.source]) as document:
                pixels = document.pixels(sheet.place)
            for system, crop in enumerate(page.crops):
                with replacing(folder.picture_file(sheet.number, system)) as file:
                    file.write(picture(pixels, page.frame, crop))
    summarise(folder, page, names, sheet)
    folder.save_page(sheet.number, page)  # last, because its presence says that the page is done


def whole_score(folder: Folder) -> Score:
    manifest, sightings = folder.manifest(), []
    for sheet, page in zip(manifest.sheets, Draft(folder).pages.values(), strict=False):  # it may have been stopped
        sightings.append(replace(page.sighting, warnings=warnings_of(page, manifest.names, sheet)))
    if sightings and (unread := manifest.sheets[len(sightings) :]):
        message = f"the reading ended before page {unread[0].number}; {len(unread)} of its pages are not in the score"
        sightings[-1].warnings.append(ScoreWarning("skipped_page", message, unread[0].number))
    return pipeline.assemble(pipeline.join(sightings), [Path(name) for name in manifest.names])


def write_score(folder: Folder, target: Path) -> list[ScoreWarning]:
    score = whole_score(folder)
    score.write(target)
    return score.warnings


def engrave(musicxml: str, page: int, width: float) -> str:
    """One page of this music as SVG, `width` staff spaces wide."""
    try:
        toolkit = _ENGRAVER.load(musicxml, pageWidth=round(max(width, 40) * _UNITS))
    except EngravingError:
        return ""
    return str(toolkit.renderToSVG(page))
