"""Open a closed score: one staff for each voice, each with its words, dynamics and fermatas."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from notula.notation.arranging.clefs import replace_clefs
from notula.notation.arranging.lines import Dealer, as_chord, count_lines, staff_shares
from notula.notation.arranging.single_line import finish_line
from notula.notation.arranging.staff import BASS, TENOR_VOICE, TREBLE, printed_heads, turn_stems
from notula.notation.arranging.words import underlay, verses_of
from notula.notation.instruments import DRUMS, VOICE, identify, is_instrument
from notula.notation.marks import Fermata
from notula.notation.music import Chord, Direction, Measure, Part
from notula.notation.score_data import AnyScore, ScoreData
from notula.notation.signs import Dynamic, HairpinStart, HairpinStop, OctaveLineStart, OctaveLineStop

_LOUDNESS = Dynamic | HairpinStart | HairpinStop
_KEYBOARDS = (1, 7, 20)  # piano, harpsichord and organ
_LOWEST_WOMEN = 29  # the white key D4: a staff whose notes lie lower than that, on average, is the men's
_LEAST_SUNG = 0.1  # the share of a part's notes that have words; fewer are figures or misread directions
_FOUR_VOICES = ["Soprano", "Alto", "Tenor", "Bass"]
_CLEFS = {"Soprano": TREBLE, "Alto": TREBLE, "Tenor": TENOR_VOICE, "Bass": BASS}
_WOMEN = {1: ["Soprano"], 2: ["Soprano", "Alto"], 3: ["Soprano 1", "Soprano 2", "Alto"]}
_WOMEN[4] = ["Soprano 1", "Soprano 2", "Alto 1", "Alto 2"]
_MEN = {
    1: ["Bass"],
    2: ["Tenor", "Bass"],
    3: ["Tenor 1", "Tenor 2", "Bass"],
    4: ["Tenor 1", "Tenor 2", "Bass 1", "Bass 2"],
}


@dataclass(eq=False)
class _Staff:
    part: Part
    number: int  # within its part
    count: int  # of its lines

    def chords(self, index: int) -> list[Chord]:
        return [share.chord for share in staff_shares(self.part.measures[index], self.number, self.part.staves)]

    def directions(self, index: int) -> list[Direction]:
        return [direction for direction in self.part.measures[index].directions if direction.staff == self.number]

    @property
    def is_low(self) -> bool:
        degrees = [head.pitch.degree for head, _, _ in printed_heads(self.part) if head.staff == self.number]
        return sum(degrees) < _LOWEST_WOMEN * len(degrees)


def with_voices_apart(score: AnyScore) -> AnyScore:
    """Keyboards that accompany, drums, tablature and parts that have a staff to themselves stay as they are."""
    staves = [
        _Staff(part, number, count_lines(part, number))
        for part in score.parts
        if _may_divide(part, score)
        for number in range(part.staves)
    ]
    choir = _choir(staves, score)
    singers, unnamed = iter(_choir_names(choir)), (f"Voice {number}" for number in count(1))
    parts: list[Part] = []
    for part in score.parts:
        own = [staff for staff in staves if staff.part is part]
        if own and own[0] in choir:
            parts += _singers(own, choir, singers, score)
        elif sum(staff.count for staff in own) > 1:
            lines = [line for staff in own for line in _lines(staff, own, score)]
            parts += _numbered(lines) if part.name else [replace(line, name=next(unnamed)) for line in lines]
        else:
            parts.append(part)
    if len(parts) == len(score.parts):
        return replace(score, parts=parts)
    bars = [replace(bar, opens=bar.opens and "system") for bar in score.bars]  # taller systems need other pages
    return replace(score, parts=parts, bars=bars)


def _may_divide(part: Part, score: ScoreData) -> bool:
    accompanies = part.staves > 1 and not _has_words(part) and len(score.parts) > 1 and not _is_named_voice(part)
    return part.program != DRUMS and not part.tablature and not accompanies


def _has_words(part: Part) -> bool:
    notes = [chord for measure in part.measures for chord in measure.chords if chord.heads]
    return sum(bool(chord.lyrics) for chord in notes) > _LEAST_SUNG * len(notes)


def _is_named_voice(part: Part) -> bool:
    return is_instrument(part.name) and identify(part.name)[0] == VOICE


def _choir(staves: list[_Staff], score: ScoreData) -> list[_Staff]:
    """The staves that are sung together, if they hold more than one voice."""
    is_hymn = [staff.count for staff in staves] == [2, 2] and len(score.parts) <= 2  # even without words
    if is_hymn and all(staff.part.program in (*_KEYBOARDS, VOICE) for staff in staves):
        return staves
    has_words = any(_has_words(staff.part) for staff in staves)
    choir = [
        staff
        for staff in staves
        if _has_words(staff.part) or _is_named_voice(staff.part) or (has_words and not is_instrument(staff.part.name))
    ]
    return choir if sum(staff.count for staff in choir) > 1 else []


def _choir_names(choir: list[_Staff]) -> list[str]:
    is_low = [staff.is_low for staff in choir for _ in range(staff.count)]
    men = sum(is_low)
    women = len(is_low) - men
    if len(is_low) == 4 and men and women:
        return _FOUR_VOICES
    high = iter(_WOMEN.get(women) or [f"Voice {number + 1}" for number in range(women)])
    low = iter(_MEN.get(men) or [f"Voice {women + number + 1}" for number in range(men)])
    return [next(low if own else high) for own in is_low]


def _singers(own: list[_Staff], choir: list[_Staff], names: Iterator[str], score: ScoreData) -> list[Part]:
    """The lines of one part of a choir. In an open score they keep their clef, and their name if they have one."""
    source = own[0].part
    lines = [line for staff in own for line in _lines(staff, choir, score)]
    usual_names = [next(names) for _ in lines]
    if _is_named_voice(source) and len(lines) == 1:
        return [source] if _has_words(source) else lines
    if _is_named_voice(source) and len(own) == 1 and len(choir) >= len(_FOUR_VOICES):
        return _numbered(lines)
    for line, name in zip(lines, usual_names, strict=True):
        line.name, line.program = name, VOICE
        if len(lines) > 1 and (clef := _CLEFS.get(name.split()[0])):
            replace_clefs(line, {(0, change.clef): clef for measure in line.measures for change in measure.clefs})
            turn_stems(line)
    return lines


def _numbered(lines: list[Part]) -> list[Part]:
    return [replace(line, name=f"{line.name} {number}") for number, line in enumerate(lines, 1)]


def _lines(staff: _Staff, together: list[_Staff], score: ScoreData) -> list[Part]:
    """`together` are the staves that share their words and dynamics."""
    source, dealer = staff.part, Dealer(staff.count)
    lines = [replace(source, staves=1, measures=[]) for _ in range(staff.count)]
    # In an open score that prints the words only once, the staves without them borrow too.
    borrows = any(other.count > 1 for other in together) or not _has_words(source) or source.staves > 1
    neighbours = [staff, *(other for other in together if other is not staff and borrows)]
    marked = next((other for other in neighbours if _has_dynamics(other)), staff)
    sung = any(_has_words(other.part) for other in neighbours)
    for index, measure in enumerate(source.measures):
        clefs = [change._replace(staff=0) for change in measure.clefs if change.staff == staff.number]
        dealt = dealer.deal(staff_shares(measure, staff.number, source.staves))
        for number, (line, shares) in enumerate(zip(lines, dealt, strict=True)):
            directions = _directions(staff, marked, index, is_top=not number, sung=sung)
            line.measures.append(Measure([as_chord(share) for share in shares], list(clefs), measure.key, directions))
    for line in lines:
        finish_line(line, score.bars)
    if borrows:
        for index in range(len(score.bars)):
            _share_words_and_fermatas([line.measures[index] for line in lines], neighbours, index)
    return lines


def _has_dynamics(staff: _Staff) -> bool:
    return any(isinstance(d.sign, _LOUDNESS) for i in range(len(staff.part.measures)) for d in staff.directions(i))


def _directions(staff: _Staff, marked: _Staff, index: int, *, is_top: bool, sung: bool) -> list[Direction]:
    """Dynamics go to every line, and above a sung one. Tempo, chords and the like stay on the staff's top line."""
    loudness = [d._replace(above=d.above or sung) for d in marked.directions(index) if isinstance(d.sign, _LOUDNESS)]
    others = [
        direction
        for direction in staff.directions(index)
        if not isinstance(direction.sign, _LOUDNESS)
        if is_top or isinstance(direction.sign, OctaveLineStart | OctaveLineStop)
    ]
    return [direction._replace(staff=0) for direction in (*others, *loudness)]


def _share_words_and_fermatas(measures: list[Measure], neighbours: list[_Staff], index: int) -> None:
    """A staff that has no words of its own in this bar sings those of the first that has."""
    printed = [staff.chords(index) for staff in neighbours]
    verses = next(filter(None, map(verses_of, printed)), {})
    holds = {c.end for chords in printed for c in chords if any(isinstance(mark, Fermata) for mark in c.marks)}
    for measure in measures:
        underlay(measure.chords, verses)
        for chord in measure.chords:
            if chord.end in holds and not chord.grace and Fermata() not in chord.marks:
                chord.marks += (Fermata(),)
