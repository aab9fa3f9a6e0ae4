"""A score as a PDF of vector pages. Each piece starts a page, under its title."""

from collections.abc import Iterator, Mapping
from typing import IO, BinaryIO, cast

from pikepdf import Array, Dictionary, Name, Object, Pdf

from notula import __version__
from notula.notation.engraver import MUSIC_FONT, Engraver
from notula.notation.music import Part
from notula.notation.musicxml_header import printable
from notula.notation.options import PAPERS, Paper
from notula.notation.pdf.layout import printable_mei
from notula.notation.pdf.page import Painter
from notula.notation.score_data import ScoreData
from notula.notation.warning import ScoreWarning

_POINTS_IN_A_MILLIMETRE = 72 / 25.4
_UNITS_IN_A_MILLIMETRE = 10  # Verovio's, in which a staff is 72 high
_MARGIN = 130  # units
_STAFF_ROOM, _VERSE_ROOM, _HEADING_ROOM = 190, 45, 250  # the height in units that each needs, with its white space
_SIGN_BOX = (-10_000, -10_000, 10_000, 10_000)  # in font units; any music sign fits
_MOST_LETTERS_NAMED = 12
_ENGRAVER = Engraver(
    font=MUSIC_FONT,
    breaks="auto",
    header="encoded",
    footer="none",
    expandNever=True,
    svgFormatRaw=True,
    shrinkToFit=True,
    multiRestStyle="block",
    systemDivider="none",
    bracketThickness=0.6,  # a heavier bracket is read back as a brace
    spacingSystem=8,
    lyricSize=4.2,
    lyricWordSpace=1.6,
)


def write_pdf(score: ScoreData, file: IO[bytes], paper: Paper = "a4") -> list[ScoreWarning]:
    size = [millimetres * _POINTS_IN_A_MILLIMETRE for millimetres in PAPERS[paper]]
    painter = Painter()
    with Pdf.new() as pdf:
        resources = pdf.make_indirect(Dictionary())
        for svg in engraved_pages(score, paper):
            page = pdf.add_blank_page(page_size=(size[0], size[1]))
            page.Contents, page.Resources = pdf.make_stream(painter.paint(svg, *size)), resources
        resources.Font = painter.fonts.embed(pdf)
        resources.XObject = Dictionary({name: _sign(pdf, drawing) for name, drawing in painter.signs.items()})
        facts = {"/Title": score.title, "/Author": score.composer, "/Creator": f"Notula {__version__}"}
        pdf.docinfo.update({name: printable(text) for name, text in facts.items() if text})
        pdf.save(cast(BinaryIO, file), deterministic_id=True)
    if missing := " ".join(sorted(painter.fonts.missing)[:_MOST_LETTERS_NAMED]):
        message = f"no installed font has letters such as {missing}, so they are printed as boxes; install one that has"
        return [ScoreWarning("arranging", message)]
    return []


def _sign(pdf: Pdf, drawing: str) -> Object:
    return pdf.make_stream(drawing.encode(), Type=Name.XObject, Subtype=Name.Form, BBox=Array(_SIGN_BOX))


def engraved_pages(score: ScoreData, paper: Paper, *, for_browser: bool = False) -> Iterator[str]:
    """As SVG. A browser needs the font of music signs in text; in a PDF they are drawn from their outlines."""
    medium = {"svgViewBox": for_browser, "smuflTextFont": "embedded" if for_browser else "none"}
    for piece in score.movements if len(score.pieces) > 1 else [score]:
        yield from _engrave(piece, paper, medium)


def _engrave(piece: ScoreData, paper: Paper, medium: Mapping[str, object]) -> Iterator[str]:
    """A system that is too tall is engraved on a larger page, which is then printed smaller."""
    width, height = (millimetres * _UNITS_IN_A_MILLIMETRE for millimetres in PAPERS[paper])
    zoom = max(1.0, sum(map(_room, piece.parts)) / (height - 2 * _MARGIN - _HEADING_ROOM))
    lengths = {"pageWidth": width, "pageHeight": height}
    lengths |= {f"pageMargin{side}": _MARGIN for side in ("Top", "Bottom", "Left", "Right")}
    music = printable_mei(piece)
    toolkit = _ENGRAVER.load(
        music, **medium, **{name: min(round(zoom * length), _most(name)) for name, length in lengths.items()}
    )
    for number in range(1, toolkit.getPageCount() + 1):
        yield toolkit.renderToSVG(number)


def _most(option: str) -> int:
    """Verovio ignores a larger value."""
    return 500 if option.startswith("pageMargin") else 60_000


def _room(part: Part) -> int:
    verses = {lyric.verse for measure in part.measures for chord in measure.chords for lyric in chord.lyrics}
    return _STAFF_ROOM * part.staves + _VERSE_ROOM * len(verses)
