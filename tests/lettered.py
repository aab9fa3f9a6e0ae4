"""A line of music with text set by its notes, as a picture or as a PDF that carries the text."""

import ctypes
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pikepdf
import pypdfium2
from engraved import kern, sheets
from PIL import Image, ImageDraw, ImageFont
from pypdfium2 import raw

import notula
from notula.training.synthesis.drawing.printing import print_sheet

SERIF = Path(notula.__file__).parent / "notation/pdf/fonts/LiberationSerif-Regular.ttf"
SQUARE = Path(__file__).parent / "fonts/wqy-microhei.ttf"
SPACE = 20  # pixels
POINTS = 72 / 300  # for a pixel
MARGIN = 16 * SPACE  # over and under the music
HALVES = kern("=1;2g;2a;=2;2b;2g;=3;2a;2g;=4;2a;2g;==")


class Text(NamedTuple):
    text: str
    x: float  # of its middle
    y: float  # of its baseline
    size: float


@cache
def _music(music):
    """Its pixels, and the middle of each column of heads and of its first staff."""
    pixels = print_sheet(sheets(music, spacingLinear=0.3)[0], np.random.default_rng(0), space=SPACE)
    pixels = np.pad(pixels, ((MARGIN, MARGIN), (0, 0)), constant_values=255)
    boxes = [symbol.box for symbol in notula.read(pixels).graph.symbols if symbol.kind == "head"]
    rows = np.flatnonzero((pixels < 128).sum(1) > 0.8 * (pixels < 128).sum(1).max())
    return pixels, sorted((box[0] + box[2]) / 2 for box in boxes), rows[0] + 2 * SPACE


class Lettered:
    def __init__(self, music=HALVES):
        self.pixels, self.notes, self.middle = _music(music)
        inked = np.flatnonzero((self.pixels < 128).any(0))
        self.left, self.right = inked[0], inked[-1]
        self.texts = []

    def at(self, x, height, text, size=2.2):
        """`height` is in staff spaces over the middle line."""
        self.texts.append(Text(text, x, self.middle - height * SPACE, size * SPACE))
        return self

    def along(self, height, words, size=2.2):
        """A word by each note, but for those that are "_"."""
        for x, word in zip(self.notes, words.split() if isinstance(words, str) else words, strict=False):
            if word != "_":
                self.at(x, height, word, size)
        return self

    def picture(self, font=SERIF):
        image = Image.fromarray(self.pixels.copy())  # the music is cached, and Pillow draws on the array itself
        for text, x, y, size in self.texts:
            ImageDraw.Draw(image).text((x, y), text, 0, ImageFont.truetype(font, size), anchor="ms")
        return np.array(image)

    def pdf(self, path, *, hidden=False, rotated=False):
        document = pypdfium2.PdfDocument(self._outlines())
        page, data = document[0], SERIF.read_bytes()
        letters = (ctypes.c_uint8 * len(data)).from_buffer_copy(data)
        font = raw.FPDFText_LoadFont(document, letters, len(data), raw.FPDF_FONT_TRUETYPE, True)
        for text, x, y, size in self.texts:
            drawn = raw.FPDFPageObj_CreateTextObj(document, font, size * POINTS)
            wide = ctypes.create_string_buffer((text + "\0").encode("utf-16-le"))
            raw.FPDFText_SetText(drawn, ctypes.cast(wide, raw.FPDF_WIDESTRING))
            left = x - ImageFont.truetype(SERIF, size, layout_engine=ImageFont.Layout.BASIC).getlength(text) / 2
            raw.FPDFPageObj_Transform(drawn, 1, 0, 0, 1, left * POINTS, (len(self.pixels) - y) * POINTS)
            if hidden:
                raw.FPDFTextObj_SetTextRenderMode(drawn, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
            raw.FPDFPage_InsertObject(page, drawn)
        page.gen_content()
        page.set_rotation(90 * rotated)
        document.save(path)
        raw.FPDFFont_Close(font)
        document.close()
        return path

    def _outlines(self):
        """A PDF of the music, drawn as paths."""
        height, width = self.pixels.shape
        fine = cv2.resize(self.pixels, None, fx=3, fy=3, interpolation=cv2.INTER_LINEAR)
        contours = cv2.findContours((fine < 150).astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        paths = (" ".join(f"{x} {y} {'l' if i else 'm'}" for i, (x, y) in enumerate(own[:, 0])) for own in contours)
        content = f"q {POINTS / 3} 0 0 {-POINTS / 3} 0 {height * POINTS} cm {' '.join(paths)} f* Q"
        with pikepdf.new() as pdf:
            page = pdf.add_blank_page(page_size=(width * POINTS, height * POINTS))
            page.Contents = pdf.make_stream(content.encode())
            pdf.save(file := BytesIO())
        return file.getvalue()


def sung(score, verse=1, *, above=False):
    lyrics = (lyric for measure in score.parts[0].measures for chord in measure.chords for lyric in chord.lyrics)
    return [lyric.text for lyric in lyrics if (lyric.verse, lyric.above) == (verse, above)]


def said(score, kind):
    """The texts of the directions of this kind."""
    return [d.sign.text for measure in score.parts[0].measures for d in measure.directions if d.sign.kind == kind]
