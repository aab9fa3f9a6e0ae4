"""Text of every kind: lyrics in several scripts, chord names in several conventions, and prose."""

import numpy as np

from notula.notation.vocabulary import MAPS
from notula.training.synthesis.draft import EngravedStaff, text_width
from notula.training.synthesis.extras.editor import PageEditor
from notula.training.synthesis.sheet import Point, TextStyle

DIRECTIONS = (
    *("cresc.", "dim.", "dolce", "rit.", "a tempo", "legato", "ten.", "pizz.", "arco", "espress.", "poco a poco"),
    *("Allegro", "Adagio", "Andante con moto", "Fine", "D.C. al Fine", "sempre", "r.h.", "l.h.", "sotto voce"),
    *("Solo", "Tutti", "a)", "b)", "loco", "simile", "Op. 64 No. 2", "TRIO.", "cre - scen - do", "Capo 3", "Fill"),
)


def _letters(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


_CHORDS_BELOW = 0.12  # the share of pages, as in fiddle books
# The letters of each script, and the most that a syllable has. Nonsense will do: only its look is learnt.
_SCRIPTS = {
    "latin": ("aaeeeiioouulmnrstdhgpfwy", 5),
    "cyrillic": (_letters(0x430, 0x44F), 4),
    "greek": (_letters(0x3B1, 0x3C9), 4),
    "hangul": ("가나다라마바사아자하고도로모소오주우그는를은의이기리시지님예수에게서네내여어한랑영광생명늘말씀물진", 1),
    "kana": (_letters(0x3042, 0x3093) + _letters(0x30A2, 0x30F3), 1),
    "han": (
        "一二三十人大天主我你他的是在不有了心生光日月山水上下中小子女王國愛恩神聖歌花風雨春秋來去高長永世界和平",
        1,
    ),
}
_SCRIPT_SHARES = {"latin": 3, "cyrillic": 2, "greek": 0.6, "hangul": 2, "kana": 2, "han": 1.5}

_ROOTS = (
    "ABCDEFG",
    "ABCDEFG",
    "ABCDEFGH",
    ("Do", "Re", "Mi", "Fa", "Sol", "La", "Si"),
    ("DO", "re", "MI", "FA", "SOL", "la"),
)
_QUALITIES = ("", "", "", "", "m", "m", "m", "-", "min", "maj", "dim", "sus", "+", "Maj", "MI", "°", "ø", "add")
_FIGURES = ("", "", "", "7", "7", "7", "6", "9", "4", "11", "13", "7(b9)", "7b5", "7#5", "6/9")


def any_script(page: PageEditor) -> str:
    return page.weighted(_SCRIPT_SHARES)


def syllable(page: PageEditor, script: str) -> str:
    letters, most = _SCRIPTS[script]
    word = "".join(page.pick(letters) for _ in range(page.count(1 + (most > 1), most)))
    return word.capitalize() if page.chance(0.15) else word


def translate_lyrics(page: PageEditor) -> None:
    """Replace the lyrics that the score has with syllables in another script."""
    script, face = any_script(page), page.pick((TextStyle.ROMAN, TextStyle.SANS))
    for i, (words, (x, y, width, size, _, role)) in enumerate(page.draft.texts):
        if role == MAPS.index("lyric") and words:
            new = syllable(page, script)
            while len(new) > 1 and text_width(new, size) > width + 0.5:
                new = new[:-1]
            page.draft.texts[i] = new, (x, y, text_width(new, size), size, face, role)


def add_lyrics(page: PageEditor) -> None:
    """Verses under or over staves that have room for them."""
    script, size = any_script(page), page.between(1.8, 2.8)
    faces = [
        page.pick((TextStyle.ROMAN, TextStyle.ROMAN, TextStyle.SANS)),
        page.pick((TextStyle.ROMAN, TextStyle.ITALIC)),
    ]
    for staff in page.some(page.staves, 0.7):
        side = 1 if page.chance(0.7) else -1
        for face in faces[: page.count(1, 2)]:
            if (near := page.clear_of(staff, (staff.left + 5, staff.right), 0.8 * size, side)) is not None:
                xs = [head.x for head in page.heads(staff)]
                verse(page, xs, near + 0.7 * size * (side > 0), size, face, script)


def verse(page: PageEditor, xs: list[float], base: float, size: float, face: TextStyle, script: str) -> None:
    """A syllable at each of these places where there is room."""
    end = -1e3
    for x in xs:
        words = syllable(page, script)
        if (left := x - text_width(words, size) / 2) < end + 0.3:
            continue
        if 1.5 < left - end < 8 and page.chance(0.3):
            middle = (left + end) / 2
            page.draft.stroke((middle - 0.3, base - 0.25 * size), (middle + 0.3, base - 0.25 * size), 0.13)
        end = page.draft.text(words, (left, base), size, face, "lyric")


class ChordNames:
    """One page's convention."""

    def __init__(self, page: PageEditor) -> None:
        self.page, self.draft, self.roots = page, page.draft, page.pick(_ROOTS)
        self.size, self.face = (
            page.between(1.9, 3.3),
            page.pick((TextStyle.ROMAN, TextStyle.SANS, TextStyle.SANS, TextStyle.BOLD)),
        )
        self.rise = page.pick((0, 0.3)) * self.size

    def write(self, origin: Point) -> None:
        page, (x, y), size = self.page, origin, self.size
        x = self._note_name(x, y)
        x = self.draft.text(page.pick(_QUALITIES), (x, y), size * (0.8 if self.rise else 1), self.face, None)
        x = self.draft.text(page.pick(_FIGURES), (x, y - self.rise), size * (0.7 if self.rise else 1), self.face, None)
        if page.chance(0.12):
            x = self._note_name(self.draft.text("/", (x, y), 0.8 * size, self.face, None), y)
        self.draft.band("chord_name", origin, x - origin[0], size)

    def _note_name(self, x: float, y: float) -> float:
        """Its accidental is a glyph that has no label, so that the detector learns to pass it over."""
        x = self.draft.text(self.page.pick(self.roots), (x, y), self.size, self.face, None)
        if self.page.chance(0.65):
            return x
        box = x + 0.1, y - 0.75 * self.size - self.rise, x + 0.33 * self.size, y - self.rise
        self.draft.glyph(self.page.pick(("E260", "E260", "E262")), box)
        return box[2] + 0.1

    def places(self, staff: EngravedStaff, gap: float) -> list[float]:
        """Over notes or slashes, at least `gap` apart."""
        xs: list[float] = []
        for note in (note for bar in self.page.bars(staff) for note in bar.notes):
            if (not xs or note.x > xs[-1] + gap) and self.page.chance(0.6):
                xs.append(note.x)
        return xs


def add_chord_names(page: PageEditor) -> None:
    if any(row[5] == MAPS.index("chord_name") for _, row in page.draft.texts):
        return
    names, below = ChordNames(page), page.chance(_CHORDS_BELOW)
    height = 0.8 * names.size
    for staff in page.top_staves:
        line = staff.bottom + page.between(1.5, 4) + height if below else staff.top - page.between(1.5, 4)
        for x in names.places(staff, 3.2 * names.size):
            span = x - 0.7, x + 2 * names.size
            if (near := page.clear_of(staff, span, height, 1 if below else -1)) is not None:
                level = page.is_free((span[0], line - names.size, span[1], line))
                names.write((span[0], line if level else near + height * below))


def prose(page: PageEditor, top: float) -> float:
    """A heading or a paragraph, and perhaps some rules. Returns its bottom."""
    size, face, script = 1.65 * 5.5 ** page.between(0, 1), page.pick(list(TextStyle)), any_script(page)
    for _ in range(max(1, int(16 / size))):
        top += size * 1.2
        line = ""
        while text_width(line, size) < 90:
            word = "".join(syllable(page, script) for _ in range(page.count(1, 3)))
            line += page.pick((word, word, word + ",", page.pick(DIRECTIONS), str(page.count(1, 1999)))) + " "
        page.draft.text(line.upper() if size > 5 else line, (page.between(0, 6), top), size, face)
    for i in range(page.count(0, 3)):
        page.draft.stroke((0, top + 2 + i), (110, top + 2 + i), page.between(0.08, 0.4))
    return top + 4


def stamp(page: PageEditor) -> None:
    """A library's round stamp, which may fall on the music."""
    staff, radius, size = page.pick(page.top_staves), page.between(4, 9), page.between(1.4, 2.2)
    x, y = page.between(staff.left, staff.right), staff.top - page.between(0, 1.5) * radius
    turn = np.linspace(0, 2 * np.pi, 48)
    for own in (radius, radius - 0.4, radius - 2.4)[: page.count(1, 3)]:
        page.draft.polyline(zip(x + own * np.cos(turn), y + own * np.sin(turn), strict=True), page.between(0.08, 0.2))
    for row in (-1, 0, 1):
        word = (syllable(page, "latin") + syllable(page, "latin")).upper()[: int(radius / size * 2)]
        page.draft.text(word, (x - text_width(word, size) / 2, y + (row + 0.3) * 1.2 * size), size, TextStyle.ROMAN)
