"""Put into a PDF the glyphs that it uses. As Type 3 fonts they are outlines, whatever kind of font they came from."""

from pikepdf import Array, Dictionary, Name, Object, Pdf

from notula.notation.pdf.faces import EM, Face, Glyph

_GLYPHS_IN_A_FONT = 100  # as many as one block of a character map may list
_BOX = (-EM, -EM, 3 * EM, 2 * EM)  # that any glyph fits in
_CHARACTER_MAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def
/CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <00> <FF> endcodespacerange
{count} beginbfchar
{pairs}
endbfchar endcmap CMapName currentdict /CMap defineresource pop end end"""
_NO_TEXT = "\N{ZERO WIDTH SPACE}"  # for the second glyph of a letter that takes two


class Fonts:
    def __init__(self) -> None:
        self.missing: set[str] = set()  # letters that no font has
        self._fonts: list[list[Glyph]] = []
        self._filling: dict[Face, int] = {}  # the font that takes a face's next glyph
        self._places: dict[tuple[Face, int, str], tuple[str, int]] = {}

    def place(self, glyph: Glyph) -> tuple[str, int]:
        """The name of the glyph's font, and its code there."""
        key = glyph.face, glyph.number, glyph.text
        if key not in self._places:
            if not glyph.number:
                self.missing.update(glyph.text)
            number = self._filling.get(glyph.face)
            if number is None or len(self._fonts[number]) == _GLYPHS_IN_A_FONT:
                number = self._filling[glyph.face] = len(self._fonts)
                self._fonts.append([])
            self._fonts[number].append(glyph)
            self._places[key] = f"/F{number}", len(self._fonts[number])
        return self._places[key]

    def embed(self, pdf: Pdf) -> Dictionary:
        return Dictionary({f"/F{number}": _font(pdf, glyphs) for number, glyphs in enumerate(self._fonts)})


def _font(pdf: Pdf, glyphs: list[Glyph]) -> Object:
    """Codes count from 1."""
    drawings, pairs = {}, []
    for code, glyph in enumerate(glyphs, 1):
        outline = glyph.face.outline(glyph.number)
        drawings[f"/g{code}"] = pdf.make_stream(f"{glyph.advance:g} 0 d0 {outline and outline + ' f'}".encode())
        pairs.append(f"<{code:02X}> <{(glyph.text or _NO_TEXT).encode('utf-16-be').hex()}>")
    font = Dictionary(
        Type=Name.Font,
        Subtype=Name.Type3,
        FontBBox=Array(_BOX),
        FontMatrix=Array([1 / EM, 0, 0, 1 / EM, 0, 0]),
        CharProcs=Dictionary(drawings),
        Encoding=Dictionary(Type=Name.Encoding, Differences=Array([1, *map(Name, drawings)])),
        FirstChar=1,
        LastChar=len(glyphs),
        Widths=Array([glyph.advance for glyph in glyphs]),
        ToUnicode=pdf.make_stream(_CHARACTER_MAP.format(count=len(pairs), pairs="\n".join(pairs)).encode()),
    )
    return pdf.make_indirect(font)
