"""Some parts of a score on their own, with all that their players need from the others."""

import re
from dataclasses import replace
from fractions import Fraction

from notula.errors import UsageError
from notula.notation.arranging.staff import copy_part
from notula.notation.instruments import plain_name
from notula.notation.marks import Fermata
from notula.notation.music import Bar, Direction, Measure, Part
from notula.notation.playing.order import speaks_of_form
from notula.notation.playing.tempo import speaks_of_tempo
from notula.notation.score_data import AnyScore, ScoreData
from notula.notation.signs import Coda, Metronome, Rehearsal, Segno, Words

_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "first": "1", "second": "2", "third": "3", "fourth": "4"}


def find_parts(score: ScoreData, wanted: str) -> list[int]:
    """By number, by name, or by the starts of words in the name: "violin" finds both violins."""
    words = _words(wanted)
    if wanted.strip().isdecimal():
        return [index for index in range(len(score.parts)) if [str(index + 1)] == words]
    names = [_words(part.name) for part in score.parts]
    if exact := [index for index, name in enumerate(names) if words and name == words]:
        return exact
    whole = [index for index, name in enumerate(names) if words and set(words) <= set(name)]
    return whole or [
        index
        for index, name in enumerate(names)
        if words and all(any(own == word or (own.startswith(word) and own.isalpha()) for own in name) for word in words)
    ]


def _words(name: str) -> list[str]:
    words = re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", plain_name(name)))
    return [_NUMERALS.get(word, word) for word in words]


def choose_parts(score: ScoreData, names: tuple[str, ...]) -> list[int]:
    """Indices, in the score's order."""
    chosen: set[int] = set()
    for name in names:
        if not (found := find_parts(score, name)):
            known = ", ".join(f"{number} {part.name or '(no name)'}" for number, part in enumerate(score.parts, 1))
            raise UsageError(f"no part is called {name!r}; the parts are {known}")
        chosen.update(found)
    return sorted(chosen)


def extracted(score: AnyScore, chosen: list[int]) -> AnyScore:
    parts = [copy_part(score.parts[index]) for index in chosen]
    for index, bar in enumerate(score.bars):
        everyone = [part.measures[index] for part in score.parts]
        own = [part.measures[index] for part in parts]
        own[0].directions += _missing_directions(everyone, own, opening=not index or bar.movement is not None)
        _hold_rests(everyone, own)
    bars = [replace(bar, opens=None, rest_bars=0) for bar in score.bars]  # the full score's lines would be too short
    for run in _silences(bars, parts):
        bars[run.start].rest_bars = len(run)
    return replace(score, parts=parts, bars=bars)


def _missing_directions(everyone: list[Measure], own: list[Measure], *, opening: bool) -> list[Direction]:
    """Tempo, rehearsal letters and form are printed over one part, but hold for all."""
    present = {direction.sign for measure in own for direction in measure.directions}
    missing = []
    for measure in everyone:
        for direction in measure.directions:
            heading = opening and measure is everyone[0] and direction.above and not direction.onset
            if direction.sign not in present and _is_for_all(direction, heading=heading):
                present.add(direction.sign)
                missing.append(direction._replace(staff=0, above=True))
    return missing


def _is_for_all(direction: Direction, *, heading: bool) -> bool:
    """Words over the very start of a piece give its character, whatever they are."""
    if isinstance(direction.sign, Words):
        return heading or speaks_of_tempo(direction.sign.text) or speaks_of_form(direction.sign.text)
    return isinstance(direction.sign, Metronome | Rehearsal | Segno | Coda)


def _hold_rests(everyone: list[Measure], own: list[Measure]) -> None:
    """Whoever rests through a bar must still know of a fermata in it."""
    if any(isinstance(mark, Fermata) for measure in everyone for chord in measure.chords for mark in chord.marks):
        for chord in (chord for measure in own for chord in measure.chords):
            if chord.value is None and not chord.marks:
                chord.marks = (Fermata(),)


def _silences(bars: list[Bar], parts: list[Part]) -> list[range]:
    """Runs of bars that make a multi-bar rest. Whatever a player must see ends one."""
    runs: list[range] = []
    for index, bar in enumerate(bars):
        measures = [part.measures[index] for part in parts]
        if bar.length != bar.metre.length or not all(map(_is_silent, measures)):
            continue
        if runs and runs[-1].stop == index and _follows_plainly(bars[index - 1], bar, measures):
            runs[-1] = range(runs[-1].start, index + 1)
        else:
            runs.append(range(index, index + 1))
    return [run for run in runs if len(run) > 1]


def _is_silent(measure: Measure) -> bool:
    """With nothing in it but what can stand over the start of a multi-bar rest."""
    closing = any(isinstance(d.sign, Words) and speaks_of_form(d.sign.text) for d in measure.directions)
    onsets = {direction.onset for direction in measure.directions} | {change.onset for change in measure.clefs}
    return not closing and onsets <= {Fraction(0)} and not any(chord.heads or chord.marks for chord in measure.chords)


def _follows_plainly(before: Bar, bar: Bar, measures: list[Measure]) -> bool:
    divided = before.barline != "barline" or before.ending_stop or bar.repeat_start or bar.ending_start
    signed = bar.metre != before.metre or bar.metre_printed or bar.movement is not None
    return not (divided or signed or any(m.directions or m.clefs or m.key is not None for m in measures))
