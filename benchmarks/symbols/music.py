"""Lines of music, each rich in one feature, and what a perfect detector would find on them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random

QUARTERS = {"longa": 16, "breve": 8, "whole": 4, "half": 2, "quarter": 1, "eighth": 0.5, "16th": 0.25}
TUNINGS = {4: (43, 38, 33, 28), 5: (43, 38, 33, 28, 23), 6: (64, 59, 55, 50, 45, 40), 7: (64, 59, 55, 50, 45, 40, 35)}
SEVEN_SHAPES = ("ti", "triangle", "re", "diamond", "fa", "normal", "square")  # in C major, from the middle line up
GRIDS = ("x32o1o", "xxo232", "32ooo3", "xo221o", "o221oo", "xo2o2o")
SIGNS = ("staccato", "accent", "tenuto", "fermata", "trill")

_BEATS = (["quarter"], ["quarter"], ["eighth"] * 2, ["16th"] * 4, ["eighth", "16th", "16th"], ["half"])


@dataclass
class Note:
    step: int  # above the middle line, as printed
    value: str
    rest: bool = False
    shape: str = "normal"
    sign: str = ""
    accidental: str = ""
    dynamic: str = ""
    glissando: bool = False  # to the next note
    string: int = 0
    fret: int = 0
    figures: tuple[int, ...] = ()
    grid: str = ""
    lyric: str = ""


@dataclass
class Bar:
    notes: list[Note] = field(default_factory=list)
    instead: str = ""  # "slashes", "bar_repeat", "two_bar_repeat" or "multi_rest"
    count: int = 1  # of the bars that it stands for
    ending: str = ""  # its passes
    repeat_end: bool = False
    jump: str = ""  # "segno" or "coda"
    label: str = ""
    octave: int = 0  # 8 or 15
    cue: bool = False
    tremolo: bool = False  # between its two notes


@dataclass
class Line:
    bars: list[Bar]
    clef: str = "treble"  # or "tenor", "percussion", "tab"
    lines: int = 5
    metre: str = "4/4"
    heads: str = ""  # "shapes" or "letters"
    range_mark: bool = False
    metronome: str = ""  # "quarter", "quarter." or "half"
    jazz: bool = False

    @property
    def notes(self) -> list[Note]:
        return [note for bar in self.bars for note in bar.notes if not note.rest]


def _tune(random: Random, beats: tuple[list[str], ...] = _BEATS, rests: float = 0.0, count: int = 4) -> Line:
    bars, step = [], 0
    for _ in range(count):
        values: list[str] = []
        while left := 4 - sum(QUARTERS[value] for value in values):
            values += random.choice([beat for beat in beats if sum(map(QUARTERS.get, beat)) <= left])
        notes = []
        for value in values:
            step = max(-6, min(6, step + random.choice((-3, -2, -1, 1, 2, 3))))
            notes.append(Note(step, value, rest=QUARTERS[value] >= 0.5 and random.random() < rests))
        bars.append(Bar(notes))
    return Line(bars)


def _calm(random: Random, count: int = 4) -> Line:
    return _tune(random, (["quarter"], ["quarter"], ["half"], ["eighth"] * 2), count=count)


def _set(line: Line, **changes: object) -> Line:
    vars(line).update(changes)
    return line


def plain(random: Random) -> Line:
    line = _tune(random, rests=0.2, count=3)
    for bar in line.bars:
        if not bar.notes[-1].rest:  # the last, so that no natural need cancel it
            bar.notes[-1].accidental = random.choice(("sharp", "flat"))
    return line


def marked(random: Random) -> Line:
    line = _calm(random)
    for note in line.notes:
        note.sign = random.choice(SIGNS)
    for bar in line.bars:
        bar.notes[0].dynamic = random.choice(("p", "mf", "f", "ff", "pp", "fff"))
    return line


def jazz_font(random: Random) -> Line:
    return _set(plain(random), jazz=True)


def octave_clef(random: Random) -> Line:
    return _set(_calm(random), clef="tenor", metronome=random.choice(("quarter", "quarter.", "half")))


def endings(random: Random) -> Line:
    line = _calm(random)
    line.bars[1].ending, line.bars[2].ending = random.choice((("1", "2"), ("1", "2"), ("1,2", "3")))
    line.bars[1].repeat_end = True
    return line


def jumps(random: Random) -> Line:
    line = _calm(random)
    line.bars[1].jump, line.bars[3].jump = "segno", "coda"
    return line


def boxed_labels(random: Random) -> Line:
    line = _calm(random)
    line.bars[1].label, line.bars[3].label = random.choice("ABCDE"), str(random.choice((1, 2, 6, 11, 17, 25)))
    return line


def long_notes(random: Random) -> Line:
    values = (["longa"], ["breve"] * 2, ["breve", "whole", "whole"], ["longa"])
    return Line([Bar([Note(random.randint(-4, 4), value) for value in bar]) for bar in values], metre="4/1")


def _with_bars(random: Random, instead: str, counts: tuple[int, int]) -> Line:
    line = _calm(random)
    line.bars[1], line.bars[3] = (Bar(instead=instead, count=count) for count in counts)
    return line


def multi_rests(random: Random) -> Line:
    return _with_bars(random, "multi_rest", (random.randint(2, 9), random.randint(10, 40)))


def bar_repeats(random: Random) -> Line:
    return _with_bars(random, "bar_repeat", (1, 1))


def two_bar_repeats(random: Random) -> Line:
    return _with_bars(random, "two_bar_repeat", (2, 2))


def slashes(random: Random) -> Line:
    line = _with_bars(random, "slashes", (1, 1))
    for note in line.notes:
        note.step, note.shape = 0, "slash"
    return line


def octave_lines(random: Random) -> Line:
    line = _calm(random)
    line.bars[1].octave = 8
    return line


def double_octave_lines(random: Random) -> Line:
    line = _calm(random)
    line.bars[1].octave = 15
    return line


def tremolos(random: Random) -> Line:
    line = _calm(random)
    for bar in line.bars[1::2]:
        bar.notes, bar.tremolo = [Note(step, "whole") for step in sorted(random.sample(range(-4, 4), 2))], True
    return line


def cues(random: Random) -> Line:
    line = _calm(random)
    line.bars[1].cue = line.bars[2].cue = True
    return line


def glissandi(random: Random) -> Line:
    steps = [(random.randint(-5, -2), random.randint(1, 5))[:: random.choice((1, -1))] for _ in range(4)]
    return Line([Bar([Note(a, "half", glissando=True), Note(b, "half")]) for a, b in steps])


def added_metre(random: Random) -> Line:
    return _set(_calm(random), metre=random.choice(("3+3+2/8", "3+2+3/8", "5+3/8")))


def drums(random: Random) -> Line:
    line = _set(_tune(random, (["quarter"], ["eighth"] * 2), rests=0.05), clef="percussion")
    for note in line.notes:
        note.step, note.shape = random.choice(((5, "x"), (5, "x"), (6, "x"), (-5, "x"), (1, "normal"), (-3, "normal")))
    return line


def rare_drums(random: Random) -> Line:
    line = drums(random)
    for note in line.notes:
        note.shape = random.choice(("circle-x", "diamond", "triangle")) if note.step > 4 else note.shape
    return line


def one_line(random: Random) -> Line:
    line = _set(_tune(random, rests=0.2, count=3), clef="percussion", lines=1)
    for note in line.notes:
        note.step = 0
    return line


def shape_notes(random: Random) -> Line:
    line = _set(_calm(random), heads="shapes")
    for note in line.notes:
        note.shape = SEVEN_SHAPES[note.step % 7]
    return line


def lettered_heads(random: Random) -> Line:
    return _set(_calm(random), heads="letters")


def range_mark(random: Random) -> Line:
    return _set(_calm(random), range_mark=True)


def tablature(random: Random) -> Line:
    line = _set(_calm(random), clef="tab", lines=random.choice((4, 5, 6, 6, 7)))
    tuning = TUNINGS[line.lines]
    for note in line.notes:
        # MuseScore moves each note to its lowest fret, so only the first string has high ones.
        note.string = random.choice((1, random.randint(1, line.lines)))
        highest = 19 if note.string == 1 else tuning[note.string - 2] - tuning[note.string - 1] - 1
        note.fret = random.randint(0, highest)
    return line


def chord_grids(random: Random) -> Line:
    line = _calm(random)
    for bar in line.bars:
        bar.notes[0].grid = random.choice(GRIDS)
    return line


def figured_bass(random: Random) -> Line:
    line = _tune(random, (["quarter"], ["half"]))
    for note in line.notes:
        note.figures = random.choice(((), (6,), (6,), (6, 4), (6, 5), (7,), (4, 2)))
    return line


def other_scripts(random: Random) -> Line:
    """Here only to tempt the detector into false alarms."""
    line, letters = _calm(random), random.choice(("가나라이수주의는하님", "あいうしつてとのふるん", "бгдежзийфя"))
    for note in line.notes:
        note.lyric = random.choice(letters)
    return line


COMPOSERS = (
    *(plain, marked, jazz_font, octave_clef, endings, jumps, boxed_labels, long_notes, multi_rests, bar_repeats),
    *(two_bar_repeats, slashes, octave_lines, double_octave_lines, tremolos, cues, glissandi, added_metre, drums),
    *(rare_drums, one_line, shape_notes, lettered_heads, range_mark, tablature, chord_grids, figured_bass),
    other_scripts,
)

Finding = tuple[str, object]  # a feature, and what must be read of it


def truth(line: Line) -> Iterator[Finding]:
    """From left to right."""
    yield {"tab": "tablature staff"}.get(line.clef, "one-line staff" if line.lines == 1 else "staff"), None
    yield from [("octave clef", None)] * (line.clef == "tenor") + [("plus in a metre", None)] * line.metre.count("+")
    if line.metronome:
        yield "metronome note", line.metronome
    if line.range_mark:
        steps = [note.step for note in line.notes]
        yield from (("range mark", step) for step in (max(steps), min(steps)))
    for bar in line.bars:
        yield from _of_bar(bar)
        for note in bar.notes:
            yield from _of_note(note, bar, line)


def _of_bar(bar: Bar) -> Iterator[Finding]:
    if bar.instead == "slashes":
        yield from [("slash", None)] * 4
    elif bar.instead:
        yield bar.instead.replace("_", " "), bar.count if bar.instead == "multi_rest" else None
    if bar.ending:
        yield "ending", bar.ending
    present = {
        bar.jump: bar.jump,
        "boxed label": bar.label,
        f"octave {bar.octave}": bar.octave,
        "repeat": bar.repeat_end,
    }
    yield from ((feature, None) for feature, there in present.items() if there)


def _of_note(note: Note, bar: Bar, line: Line) -> Iterator[Finding]:
    if note.rest:
        yield "rest", note.value
        return
    if note.string:
        yield "fret", (note.string, note.fret)
        return
    yield head_feature(note.shape, note.value), note.step if note.shape != "slash" else None
    if line.heads == "letters":
        yield "letter in a head", "BCDEFGA"[note.step % 7]
    yield from ((name, value) for name, value in (("accidental", note.accidental), ("dynamic", note.dynamic)) if value)
    present = {note.sign: note.sign, "cue note": bar.cue, "two-note tremolo": bar.tremolo, "glissando": note.glissando}
    yield from ((feature, None) for feature, there in (present | {"chord grid": note.grid}).items() if there)
    yield from (("bass figure", figure) for figure in note.figures)


def head_feature(shape: str, value: str) -> str:
    return value if value in ("breve", "longa") else "head" if shape == "normal" else f"{shape} head"
