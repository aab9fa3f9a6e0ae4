"""Tablature after its pitches have moved."""

from itertools import permutations

from notula.notation.arranging.clefs import replace_clefs
from notula.notation.arranging.staff import TENOR_VOICE, add_accidentals
from notula.notation.heads import PITCHED, Fret, Head, Pitch
from notula.notation.music import Part

_HIGHEST_FRET = 22
_WIDEST_STRETCH = 5  # frets under one hand


def refret(part: Part, staff: int) -> bool:
    """Work out a staff's frets again, on the same strings as far as possible. False if a chord cannot be played."""
    strings = part.tablature[staff][::-1]  # from the highest, as they are numbered
    for chord in (chord for measure in part.measures for chord in measure.chords):
        heads = [head for head in chord.heads if head.staff == staff and isinstance(head.sound, Fret)]
        frets = _fingering(heads, strings)
        if frets is None:
            return False
        for head, fret in zip(heads, frets, strict=True):
            head.sound = fret
    return True


def _fingering(heads: list[Head], strings: tuple[Pitch, ...]) -> list[Fret] | None:
    before = [head.sound.string for head in heads if isinstance(head.sound, Fret)]

    def on(numbers: tuple[int, ...]) -> list[Fret]:
        return [Fret(n, head.pitch.midi - strings[n - 1].midi) for head, n in zip(heads, numbers, strict=True)]

    def change(frets: list[Fret]) -> int:
        return sum(abs(fret.string - old) for fret, old in zip(frets, before, strict=True))

    if _is_playable(same := on(tuple(before))):
        return same
    options = map(on, permutations(range(1, len(strings) + 1), len(heads)))
    return min(filter(_is_playable, options), key=change, default=None)


def _is_playable(frets: list[Fret]) -> bool:
    stopped = [fret.fret for fret in frets if fret.fret]
    return not stopped or (min(stopped) > 0 and max(stopped) <= min(_HIGHEST_FRET, min(stopped) + _WIDEST_STRETCH))


def drop_frets(part: Part, staff: int) -> None:
    """Write a staff of tablature as ordinary notes, or leave it out if the staff above has them."""
    del part.tablature[staff]
    if any(chord.echo for measure in part.measures for chord in measure.chords):
        _remove_echo(part, staff)
        return
    replace_clefs(part, {(staff, c.clef): TENOR_VOICE for measure in part.measures for c in measure.clefs})
    for measure, key in zip(part.measures, part.keys_in_force(), strict=True):
        for head in (head for chord in measure.chords for head in chord.heads):
            if head.staff == staff and isinstance(head.sound, Fret):
                head.sound = PITCHED
        add_accidentals(measure, key)


def _remove_echo(part: Part, staff: int) -> None:
    part.staves -= 1
    for measure in part.measures:
        measure.chords = [chord for chord in measure.chords if not chord.echo]
        measure.clefs = [change for change in measure.clefs if change.staff != staff]
