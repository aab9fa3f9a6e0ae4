"""The typefaces of a printed page, and the shaping of text in any script.

Liberation Serif is shipped. It has the widths of Times, by which Verovio spaces text, and covers Latin, Greek,
Cyrillic and Hebrew. Other scripts are set in whichever of the system's fonts has them.
"""

import unicodedata
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Protocol

import uharfbuzz
from lxml import etree

from notula.fonts import font_files
from notula.notation.engraver import MUSIC_FONT, font_folder
from notula.notation.pdf.shapes import Pen, path_outline

EM = 1000  # every face is scaled to so many units
_SHIPPED = Path(__file__).with_name("fonts")
_FANCY = ("bold", "italic", "oblique", "light", "thin", "black", "mono", "condensed", "display")
_SMUFL = range(0xE000, 0xF900)  # the private characters that music fonts use
_ACCIDENTALS = str.maketrans({"♭": "\ue260", "♮": "\ue261", "♯": "\ue262"})


class Glyph(NamedTuple):
    face: "Face"
    number: int
    text: str  # what it stands for, to whoever searches or copies
    advance: float
    offset: complex = 0j


class Face(Protocol):
    def has(self, letter: str) -> bool: ...
    def shape(self, text: str) -> list[Glyph]: ...
    def outline(self, number: int) -> str: ...


class TextFace:
    def __init__(self, path: Path) -> None:
        self._font = uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(str(path))))
        self._font.scale = EM, EM

    def has(self, letter: str) -> bool:
        return self._font.get_nominal_glyph(ord(letter)) is not None

    def shape(self, text: str) -> list[Glyph]:
        """From left to right, whichever way the script runs."""
        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints([ord(letter) for letter in text])
        buffer.guess_segment_properties()
        uharfbuzz.shape(self._font, buffer, {"liga": False})
        starts = sorted({info.cluster for info in buffer.glyph_infos})
        meanings = {start: text[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True)}
        return [
            Glyph(self, info.codepoint, meanings.pop(info.cluster, ""), at.x_advance, complex(at.x_offset, at.y_offset))
            for info, at in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
        ]

    def outline(self, number: int) -> str:
        pen, draw = Pen(), uharfbuzz.DrawFuncs()
        draw.set_move_to_func(lambda x, y, _: pen.move(complex(x, y)))
        draw.set_line_to_func(lambda x, y, _: pen.line(complex(x, y)))
        draw.set_quadratic_to_func(lambda a, b, x, y, _: pen.quadratic(complex(a, b), complex(x, y)))
        draw.set_cubic_to_func(lambda a, b, c, d, x, y, _: pen.cubic(complex(a, b), complex(c, d), complex(x, y)))
        draw.set_close_path_func(lambda _: pen.close())
        self._font.draw_glyph(number, draw, None)
        return str(pen)


class MusicFace:
    """The signs that stand within text, such as dynamics and the note of a metronome mark, from Verovio's font."""

    def __init__(self) -> None:
        self._advances, self._files = {}, {}
        for name in ("Bravura", MUSIC_FONT):  # the first has every sign
            for entry in etree.parse(font_folder() / f"{name}.xml").iterfind("g"):
                number = int(entry.get("c", ""), 16)
                self._advances[number] = float(entry.get("h-a-x") or entry.get("w", "0"))
                self._files[number] = font_folder() / name / f"{number:04X}.xml"

    def has(self, letter: str) -> bool:
        return ord(letter) in self._advances

    def shape(self, text: str) -> list[Glyph]:
        return [Glyph(self, ord(letter), letter, self._advances[ord(letter)]) for letter in text]

    def outline(self, number: int) -> str:
        return " ".join(path_outline(path.get("d", "")) for path in etree.parse(self._files[number]).iter("{*}path"))


def shape(text: str, *, bold: bool, italic: bool) -> list[Glyph]:
    """A letter that no font has comes out as glyph 0, an empty box."""
    usual = _shipped_face(("Bold" * bold + "Italic" * italic) or "Regular")
    text = "".join(letter if usual.has(letter) else letter.translate(_ACCIDENTALS) for letter in text)
    faces: list[Face] = []
    for letter in text:
        # A letter stays in the face before it if it is not one of the usual face's own, so that words are not cut.
        stays = faces and faces[-1].has(letter) and (not usual.has(letter) or unicodedata.combining(letter))
        faces.append(faces[-1] if stays else usual if usual.has(letter) else _face_with(letter) or usual)
    runs = [
        face.shape("".join(letter for letter, _ in run))
        for face, run in groupby(zip(text, faces, strict=True), key=lambda item: item[1])
    ]
    ways = (way for way in map(unicodedata.bidirectional, text) if way in ("L", "R", "AL"))
    return [glyph for run in (runs if next(ways, "L") == "L" else runs[::-1]) for glyph in run]


@cache
def _shipped_face(style: str) -> Face:
    return TextFace(_SHIPPED / f"LiberationSerif-{style}.ttf")


@cache
def _music_face() -> Face:
    return MusicFace()


@cache
def _face_with(letter: str) -> Face | None:
    if ord(letter) in _SMUFL:
        return _music_face() if _music_face().has(letter) else None
    return next((face for face in map(_system_face, _system_fonts()) if face.has(letter)), None)


_system_face = cache(TextFace)


@cache
def _system_fonts() -> list[Path]:
    """Plain serif faces come first."""

    def fanciness(file: Path) -> tuple[bool, bool, str]:
        name = file.stem.casefold()
        return any(word in name for word in _FANCY), "serif" not in name, name

    return sorted((file for file in font_files().values() if "lastresort" not in file.stem.casefold()), key=fanciness)
