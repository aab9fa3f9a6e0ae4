"""Music that collections of scores lack: broken chords, organ music, drums, claps, charts, and staves for tablature.

It need not be good, only laid out as such music is. Bars that are to hold slashes or frets are left empty.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, groupby

from lxml import etree

from notula.notation.music import LETTERS
from notula.training.synthesis.dice import Dice

Element = etree._Element

_QUARTER = 24  # divisions
_TYPES = {1: "whole", 2: "half", 4: "quarter", 8: "eighth", 16: "16th", 32: "32nd"}
# Figures that fill a whole number of beats. A full stop is a dot, and "t" makes a triplet.
_CALM = {"4": 8, "8 8": 5, "2": 2.5, "4. 8": 1.5, "2.": 0.7, "1": 1, "8 4 8": 1, "8. 16": 1, "8t 8t 8t": 0.6}
_SWUNG = _CALM | {"8 8 8 8": 4, "8t 8t 8t": 3, "4t 4t 4t": 3}
_HELD = _CALM | {"1": 16, "2": 6, "2.": 2}
_BUSY = {
    **{"8 8": 7, "8 8 8 8": 4, "4": 3, "16 16 16 16": 3, "8 16 16": 2, "16 16 8": 2, "8. 16": 1.5, "16 8 16": 1},
    **{"8t 8t 8t": 1.2, "32 32 32 32 8": 0.4, "16 8.": 0.5, "2": 0.3},
}
_LONG: dict[str, float] = {"2 2": 5, "1 1": 2, "4 4": 1, "2. 4": 1}
# Degrees of the scale counted from the lowest C, as if under a treble clef.
_MIDDLE_LINE, _BOTTOM_LINE, _OVER_THE_STAFF = 34, 30, 39
_HI_HAT, _RIDE, _CRASH, _SNARE, _TOMS, _KICK, _PEDAL = 39, 38, 40, 35, (37, 36, 33, 32), 31, 29
_PERCUSSION = "<clef><sign>percussion</sign></clef>"
_BASS = "<clef><sign>F</sign><line>4</line></clef>"
_BARS = 36
_MIDDLE_C, _BASS_MIDDLE_LINE = 28, 22
_PIANO = '<staves>2</staves><clef number="1"><sign>G</sign><line>2</line></clef>'
_PIANO += '<clef number="2"><sign>F</sign><line>4</line></clef>'
# The figures of a broken chord, and the value of a melody note that lasts as long.
_BROKEN = {
    **{"16 16 16 16": "4", "8t 8t 8t": "4", "16t 16t 16t": "8", "16t 16t 16t 16t 16t 16t": "4"},
    **{"32 32 32 32": "8", "8 8 8 8": "2", "32 32 32 32 32 32 32 32": "4"},
}


@dataclass
class Line:
    """How one voice is written."""

    heads: Callable[[], Sequence[int]]  # the degrees of the next chord
    figures: dict[str, float]
    rests: float = 0.1  # their share
    stem: str = ""
    slashed: bool = False
    pitched: bool = True
    number: int = 1
    staff_of: Callable[[int], int] = lambda _: 1  # for a degree
    tuplet_numbers: bool = True


def _length(token: str) -> int:
    whole = 4 * _QUARTER // int(token.rstrip(".t"))
    return whole * 3 // 2 if "." in token else whole * 2 // 3 if "t" in token else whole


def _voice(dice: Dice, line: Line, beats: int) -> str:
    notes, left = "", beats * _QUARTER
    while left:
        fitting = {f: weight for f, weight in line.figures.items() if sum(map(_length, f.split())) <= left}
        tokens = dice.weighted(fitting).split()
        left -= sum(map(_length, tokens))
        chords = [() if dice.chance(line.rests) else sorted(set(line.heads())) for _ in tokens]
        beamable = [bool(chord) and int(token.rstrip(".t")) > 4 for chord, token in zip(chords, tokens, strict=True)]
        roles = [role for beamed, run in groupby(beamable) for role in _beam_roles(len(list(run)), beamed)]
        for i, (token, chord, role) in enumerate(zip(tokens, chords, roles, strict=True)):
            tuplet = {0: "start", len(tokens) - 1: "stop"}.get(i, "") if "t" in token else ""
            notes += _chord(line, token, chord, role, tuplet)
    return notes


def _beam_roles(count: int, beamed: bool) -> list[str]:
    return ["begin", *["continue"] * (count - 2), "end"] if beamed and count > 1 else [""] * count


def _chord(line: Line, token: str, degrees: Sequence[int], beam: str, tuplet: str) -> str:
    shared = f"<duration>{_length(token)}</duration><voice>{line.number}</voice>"
    shared += f"<type>{_TYPES[int(token.rstrip('.t'))]}</type>" + "<dot/>" * ("." in token)
    if "t" in token:
        shared += "<time-modification><actual-notes>3</actual-notes><normal-notes>2</normal-notes></time-modification>"
    first = f'<beam number="1">{beam}</beam>' if beam else ""
    hidden = "" if line.tuplet_numbers else ' show-number="none" bracket="no"'
    first += f'<notations><tuplet type="{tuplet}"{hidden}/></notations>' if tuplet else ""
    if not degrees:
        return f"<note><rest/>{shared}<staff>{line.staff_of(_MIDDLE_LINE)}</staff>{first}</note>"
    shared += (f"<stem>{line.stem}</stem>" if line.stem else "") + "<notehead>slash</notehead>" * line.slashed
    return "".join(
        f"<note>{'<chord/>' * (i > 0)}{_place(degree, line.pitched)}{shared}"
        f"<staff>{line.staff_of(degree)}</staff>{first * (i == 0)}</note>"
        for i, degree in enumerate(degrees)
    )


def _place(degree: int, pitched: bool) -> str:
    octave, letter = degree // 7, LETTERS[degree % 7]
    if pitched:
        return f"<pitch><step>{letter}</step><octave>{octave}</octave></pitch>"
    return f"<unpitched><display-step>{letter}</display-step><display-octave>{octave}</display-octave></unpitched>"


def _empty(beats: int, parts: int = 1) -> str:
    """Rests that take up room but are not printed: this many to a beat."""
    rest = f"<rest/><duration>{_QUARTER // parts}</duration><type>{_TYPES[4 * parts]}</type>"
    return f'<note print-object="no">{rest}</note>' * beats * parts


def _part(bars: list[str], beats: int, clef: str, *, key: int = 0, details: str = "") -> str:
    opening = f"<divisions>{_QUARTER}</divisions><key><fifths>{key}</fifths></key>"
    opening += f"<time><beats>{beats}</beats><beat-type>4</beat-type></time>{clef}"
    opening += f"<staff-details>{details}</staff-details>" if details else ""
    bars = [f"<attributes>{opening}</attributes>{bars[0]}", *bars[1:]]
    return "".join(f'<measure number="{i}">{bar}</measure>' for i, bar in enumerate(bars, 1))


def _score(dice: Dice, parts: list[str], *, bracketed: bool = True) -> Element:
    listing = "".join(f'<score-part id="P{i}"><part-name/></score-part>' for i in range(len(parts)))
    if len(parts) > 1 and bracketed:
        group = f"<group-symbol>bracket</group-symbol><group-barline>{dice.pick(('yes', 'no'))}</group-barline>"
        listing = (
            f'<part-group type="start" number="1">{group}</part-group>{listing}<part-group type="stop" number="1"/>'
        )
    music = "".join(f'<part id="P{i}">{part}</part>' for i, part in enumerate(parts))
    return etree.fromstring(f'<score-partwise version="4.0"><part-list>{listing}</part-list>{music}</score-partwise>')


def _beats(dice: Dice) -> int:
    return dice.pick((4, 4, 4, 3, 2))


def _melody(dice: Dice, chords: float, middle: int = _MIDDLE_LINE, leap: int = 3) -> Line:
    degree = middle

    def heads() -> list[int]:
        nonlocal degree
        degree = min(middle + 9, max(middle - 8, degree + dice.count(-leap, leap)))
        return [degree - 2 * i for i in range(dice.count(2, 4) if dice.chance(chords) else 1)]

    return Line(heads, dice.pick((_CALM, _BUSY)))


def _treble(dice: Dice, bars: list[str], beats: int) -> str:
    return _part(bars, beats, "<clef><sign>G</sign><line>2</line></clef>", key=dice.count(-5, 4))


def _broken_chord(dice: Dice, count: int, middle: int, way: int) -> list[list[int]]:
    leaps = [dice.pick((2, 2, 2, 3, 3, 4, 5) if count < 6 else (2, 2, 3)) for _ in range(count - 1)]
    first = middle + dice.count(-3, 3) - way * sum(leaps) // 2
    return [
        [degree, *dice.some([degree - 2], 0.06)] for degree in accumulate((way * leap for leap in leaps), initial=first)
    ]


def _hand(dice: Dice, figure: str, beats: int, middle: int, staff_of: Callable[[int], int], number: int) -> str:
    """One bar of broken chords. A melody may share the first head of each."""
    tokens, way, melody = figure.split(), dice.pick((1, -1)), dice.chance(0.4)
    groups = [
        _broken_chord(dice, len(tokens), middle, way) for _ in range(beats * _QUARTER // _length(_BROKEN[figure]))
    ]
    stems = ("down", "up")[::-way] if melody else ("", "")  # the melody's stems point away from the figure
    heads = iter([chord for group in groups for chord in group])
    line = Line(heads.__next__, {figure: 1}, 0, stems[0], number=number, staff_of=staff_of)
    line.tuplet_numbers = dice.chance(0.3)
    if not melody:
        return _voice(dice, line, beats)
    firsts = iter([group[0][:1] for group in groups])
    tune = Line(firsts.__next__, {_BROKEN[figure]: 1}, 0, stems[1], number=number + 1, staff_of=staff_of)
    return _voice(dice, line, beats) + _backup(beats) + _voice(dice, tune, beats)


def _backup(beats: int) -> str:
    return f"<backup><duration>{beats * _QUARTER}</duration></backup>"


def accompaniment(dice: Dice) -> Element:
    """Broken chords for piano, in each hand or passing from one to the other."""
    beats, bars = 2, []
    for _ in range(_BARS // 2):
        figure = dice.pick(list(_BROKEN))
        if dice.chance(0.35):
            bars.append(_hand(dice, figure, beats, _MIDDLE_C, lambda degree: 1 if degree >= _MIDDLE_C else 2, 1))
        else:
            right = _hand(dice, figure, beats, _MIDDLE_LINE, lambda _: 1, 1)
            bars.append(right + _backup(beats) + _hand(dice, figure, beats, _BASS_MIDDLE_LINE, lambda _: 2, 5))
    return _score(dice, [_part(bars, beats, _PIANO, key=dice.count(-6, 5))])


def organ(dice: Dice) -> Element:
    """Two braced staves for the hands, and one for the feet that the brace leaves out."""
    beats, key = _beats(dice), dice.count(-5, 5)
    right, left, feet = _melody(dice, 0.5), _melody(dice, 0.3, _BASS_MIDDLE_LINE), _melody(dice, 0, _BASS_MIDDLE_LINE)
    left.number, left.staff_of = 5, lambda _: 2
    hands = [_voice(dice, right, beats) + _backup(beats) + _voice(dice, left, beats) for _ in range(_BARS // 2)]
    pedals = [_voice(dice, feet, beats) for _ in hands]
    return _score(dice, [_part(hands, beats, _PIANO, key=key), _part(pedals, beats, _BASS, key=key)], bracketed=False)


def leaps(dice: Dice) -> Element:
    """Long notes far apart, as in early music or under glissandi and tremolos."""
    line = _melody(dice, 0.1, leap=9)
    line.figures, line.rests = _LONG, 0.03
    return _score(dice, [_treble(dice, [_voice(dice, line, 8) for _ in range(_BARS)], 8)])


def drum_set(dice: Dice) -> Element:
    """Hands up and feet down, or all on one stem."""
    beats, one_voice, bars = _beats(dice), dice.chance(0.4), []
    for _ in range(_BARS):
        cymbal, fill = dice.pick((_HI_HAT, _HI_HAT, _RIDE)), dice.chance(0.2)

        def hands(cymbal: int = cymbal, fill: bool = fill) -> list[int]:
            if fill:
                return [dice.pick((_SNARE, *_TOMS)) for _ in range(dice.pick((1, 1, 2)))]
            top = dice.pick((_CRASH, _CRASH + 1)) if dice.chance(0.1) else cymbal
            return [top, *dice.some([_SNARE], 0.3), *dice.some([_KICK], 0.35 * one_voice)]

        def feet() -> list[int]:
            return dice.pick(([_KICK], [_KICK], [_KICK], [_KICK - 1], [_PEDAL], [_KICK, _PEDAL], [_SNARE], [_SNARE]))

        bar = _voice(dice, Line(hands, _BUSY, 0.06, "down" if one_voice and fill else "up", pitched=False), beats)
        if not one_voice:
            bar += _backup(beats)
            bar += _voice(dice, Line(feet, _CALM, 0.3, "down", pitched=False, number=2), beats)
        bars.append(_empty(beats) if dice.chance(0.2) else bar)
    return _score(dice, [_part(bars, beats, _PERCUSSION)])


def one_line_percussion(dice: Dice) -> Element:
    beats, parts = _beats(dice), []
    for _ in range(dice.pick((1, 1, 2, 3))):
        chords = [[_BOTTOM_LINE + step] for step in dice.pick(((0,), (0,), (1,), (1, -1)))]
        line = Line(partial(dice.pick, chords), dice.pick((_CALM, _BUSY)), 0.2, dice.pick(("up", "up", "down")))
        line.pitched, line.slashed = False, dice.chance(0.2)
        line.figures = _HELD if line.slashed and dice.chance(0.5) else line.figures
        bars = [_empty(beats) if dice.chance(0.08) else _voice(dice, line, beats) for _ in range(_BARS)]
        parts.append(_part(bars, beats, _PERCUSSION, details="<staff-lines>1</staff-lines>"))
    return _score(dice, parts)


def jazz_tune(dice: Dice) -> Element:
    """A melody with many triplets and ties, as fake books have."""
    melody = _melody(dice, 0.0)
    melody.figures, melody.rests = _SWUNG, 0.15
    return _score(dice, [_treble(dice, [_voice(dice, melody, 4) for _ in range(_BARS)], 4)])


def chart(dice: Dice) -> Element:
    """Stretches of melody, of rhythm slashes, and of bars left for slashes and repeat signs."""
    beats, bars, melody = _beats(dice), list[str](), _melody(dice, 0.03)
    slashes = Line(
        lambda: [_MIDDLE_LINE],
        dice.pick((_CALM, _HELD, _HELD, _BUSY)),
        0.15,
        dice.pick(("up", "down")),
        slashed=True,
    )
    strummed = replace(slashes, heads=lambda: [_OVER_THE_STAFF], stem="up")
    under_it = replace(_melody(dice, 0.0, _MIDDLE_LINE - 6), stem="down", number=2)
    while len(bars) < _BARS:
        stretch = dice.weighted({"empty": 4, "slashes": 3, "melody": 2, "first beat": 1, "strummed": 1})
        for _ in range(dice.count(1, 4)):
            if stretch == "empty":
                bars.append(_empty(beats))
            elif stretch == "strummed":
                bars.append(_voice(dice, strummed, beats) + _backup(beats) + _voice(dice, under_it, beats))
            elif stretch == "first beat":
                bars.append(_voice(dice, melody, 1) + _empty(beats - 1, 2))
            else:
                bars.append(_voice(dice, slashes if stretch == "slashes" else melody, beats))
    return _score(dice, [_treble(dice, bars, beats)])


def for_tablature(dice: Dice) -> Element:
    """The last part is an empty staff with a line for each string, and a percussion clef to hold the place of TAB."""
    beats, melody, parts = _beats(dice), _melody(dice, dice.pick((0.0, 0.3))), []
    # A page is scaled by its staff lines, so without a staff the strings end up one space apart.
    size = dice.count(98, 135) if (alone := dice.chance(0.4)) else dice.count(115, 165)
    if not alone:
        parts.append(_treble(dice, [_voice(dice, melody, beats) for _ in range(_BARS)], beats))
    details = (
        f"<staff-lines>{dice.weighted({6: 6, 4: 2.5, 5: 1.3, 7: 0.9})}</staff-lines><staff-size>{size}</staff-size>"
    )
    parts.append(_part([_empty(beats, 1 + alone)] * _BARS, beats, _PERCUSSION, details=details))
    return _score(dice, parts)
