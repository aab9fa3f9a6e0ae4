"""Move a score by an interval or into a key, and write it for another instrument. Drums stay as they are."""

import re
from dataclasses import replace

from notula.errors import UsageError
from notula.notation.arranging.clefs import refit_clefs, use_one_clef
from notula.notation.arranging.frets import drop_frets, refret
from notula.notation.arranging.staff import ACCIDENTAL_OF, BASS, TREBLE, add_accidentals, copy_part, turn_stems
from notula.notation.figures import Figure
from notula.notation.harmony import Tone
from notula.notation.heads import LETTERS, Pitch
from notula.notation.instruments import DRUMS
from notula.notation.intervals import Interval, Key, playable_key, simplest_key
from notula.notation.music import Direction, Measure, Part
from notula.notation.score_data import AnyScore, ScoreData
from notula.notation.signs import ChordSymbol, Figures, Sign
from notula.notation.target_instruments import TargetInstrument
from notula.notation.warning import ScoreWarning

_UNISON = Interval(0, 0)
_NARROW_MOVE = 4  # degrees: up to a fifth, players would rather read ledger lines than another clef
_RELATIVE_MINOR = 3  # fifths from a major key's tonic to that of its minor
_DEGREES = range(70)  # MusicXML has octaves 0 to 9
_OUT_OF_RANGE_SHARE = 0.02  # of a part's notes; fewer may well be misread ones


def transposed(score: AnyScore, by: Interval | int) -> AnyScore:
    """Plain semitones are spelled, for each piece, so that its key has the fewest signs."""
    if isinstance(by, Interval):
        return _moved(score, [by] * len(score.pieces))
    if by % 12 == 0:
        return transposed(score, Interval.of_fifths(0, by))
    keys = [_opening_key(score, piece) for piece in score.pieces]
    return _moved(score, [Interval.of_fifths(simplest_key(key + 7 * by) - key, by) for key in keys])


def in_key(score: AnyScore, goal: Key) -> AnyScore:
    """Each piece goes there by the shorter way. A key named without its mode keeps the piece's."""
    intervals = []
    for piece in score.pieces:
        key = _opening_key(score, piece)
        minor = _is_minor(score, piece) if goal.minor is None else goal.minor
        fifths = playable_key(goal.tonic - _RELATIVE_MINOR * minor) - key
        intervals.append(Interval.of_fifths(fifths, (7 * fifths + 6) % 12 - 6))
    return _moved(score, intervals)


def for_instrument(score: AnyScore, instrument: TargetInstrument) -> AnyScore:
    """The music sounds as before. A keyboard that accompanies is left as it is."""
    pitched = [part for part in score.parts if part.program != DRUMS]
    chosen = [part for part in pitched if part.staves - len(part.tablature) <= 1] or pitched
    parts, warnings = [], list(score.warnings)
    for part in score.parts:
        if any(part is other for other in chosen):
            number = next(number for number, other in enumerate(chosen, 1) if other is part)
            name = f"{instrument.name} {number}" if len(chosen) > 1 else instrument.name
            part = _rewritten(part, name, instrument, warnings)
        parts.append(part)
    return replace(score, parts=parts, warnings=warnings)


def _rewritten(original: Part, name: str, instrument: TargetInstrument, warnings: list[ScoreWarning]) -> Part:
    part = copy_part(original)
    part.name, part.program, part.transposition = name, instrument.program, instrument.transposition
    part.sound = instrument.sound
    _move_part(part, [Interval(*original.transposition).minus(instrument.transposition)] * len(part.measures))
    warnings += _warn_of_grids(original, part)
    for staff in list(part.tablature):
        drop_frets(part, staff)
        warnings.append(ScoreWarning("arranging", f"{name}: the tablature is written as notes, without its frets"))
    if part.staves == 1:
        use_one_clef(part, instrument.clefs)
    turn_stems(part)
    heads = [head for measure in part.measures for chord in measure.chords for head in chord.heads]
    keys = [head.pitch.midi + part.transposition[1] for head in heads if not head.unpitched]
    high, low = sum(key > instrument.highest for key in keys), sum(key < instrument.lowest for key in keys)
    if high + low > _OUT_OF_RANGE_SHARE * len(keys):
        way, octave = ("high", "-P8") if high > low else ("low", "P8")
        advice = f"transposing by {octave} moves them an octave"
        warnings.append(ScoreWarning("arranging", f"{name}: {max(high, low)} notes are too {way} for it; {advice}"))
    return part


def _moved(score: AnyScore, intervals: list[Interval]) -> AnyScore:
    """By an interval for each piece."""
    by_bar = [interval for interval, piece in zip(intervals, score.pieces, strict=True) for _ in piece]
    if all(interval == _UNISON for interval in intervals):
        return score
    parts, warnings = [], list(score.warnings)
    for original in score.parts:
        parts.append(part := copy_part(original))
        if part.program == DRUMS:
            continue
        _move_part(part, by_bar)
        warnings += _warn_of_grids(original, part)
        for staff in [staff for staff in part.tablature if not refret(part, staff)]:
            drop_frets(part, staff)
            message = f"{part.name or 'The tablature'} cannot be played in the new key, so it is written without frets"
            warnings.append(ScoreWarning("arranging", message))
        if any(abs(interval.degrees) > _NARROW_MOVE for interval in intervals):
            refit_clefs(part, original, (TREBLE, BASS))
        turn_stems(part)
    return replace(score, parts=parts, warnings=warnings)


def _warn_of_grids(before: Part, after: Part) -> list[ScoreWarning]:
    def count(part: Part) -> int:
        return sum(bool(getattr(own.sign, "grid", None)) for measure in part.measures for own in measure.directions)

    message = "chord grids with open strings do not hold in the new key, so those chords have only their names"
    return [ScoreWarning("arranging", message)] if count(after) < count(before) else []


def _move_part(part: Part, by_bar: list[Interval]) -> None:
    shown = None
    tied: dict[int, Pitch] = {}  # by MIDI key
    for measure, key, interval in zip(part.measures, part.keys_in_force(), by_bar, strict=True):
        # Past seven signs, the whole passage is spelled in the key that sounds the same.
        new_key = playable_key(key + interval.fifths)
        spelled = Interval.of_fifths(new_key - key, interval.semitones)
        if measure.key is not None or new_key != shown:
            measure.key = shown = new_key
            measure.other_keys = {
                staff: playable_key(own + spelled.fifths) for staff, own in measure.other_keys.items()
            }
        measure.directions = [own._replace(sign=_moved_sign(own, measure, spelled)) for own in measure.directions]
        if _move_heads(measure, spelled, tied):
            add_accidentals(measure, new_key)


def _moved_sign(direction: Direction, measure: Measure, interval: Interval) -> Sign:
    """The measure's notes have not moved yet."""
    sign = direction.sign
    if isinstance(sign, ChordSymbol):
        return _moved_symbol(sign, interval)
    if isinstance(sign, Figures):
        sounding = (
            own for own in measure.chords if own.staff == direction.staff and own.onset <= direction.onset < own.end
        )
        if bass := min((head.pitch for chord in sounding for head in chord.heads), default=None):
            return Figures(tuple(_moved_figure(figure, bass, interval) for figure in sign.figures))
    return sign


def _moved_figure(figure: Figure, bass: Pitch, interval: Interval) -> Figure:
    """An accidental is that of the note which the figure stands for, so a natural may become a sharp."""
    if figure.alter is None:
        return figure
    alter = interval.move(Pitch(bass.degree + figure.degrees, figure.alter)).alter
    return figure._replace(accidental=ACCIDENTAL_OF[max(-2, min(2, alter))])


def _move_heads(measure: Measure, interval: Interval, tied: dict[int, Pitch]) -> bool:
    """Returns whether any had to be spelled otherwise, which may call for further accidentals."""
    respelled = False
    for head in (head for chord in measure.chords for head in chord.heads if not head.unpitched):
        exact = interval.move(head.pitch)
        head.pitch = _simplified(exact, most_signs=2)
        if head.tie_stop:  # both ends of a tie are spelled alike, also across a change of key
            head.pitch = tied.get(exact.midi, head.pitch)
        if head.tie_start:
            tied[exact.midi] = head.pitch
        if head.pitch.degree not in _DEGREES:
            raise UsageError("that would move notes beyond the ten octaves that can be written")
        head.accidental = head.accidental and ACCIDENTAL_OF[head.pitch.alter]
        respelled |= head.pitch != exact
    return respelled


def _simplified(pitch: Pitch, most_signs: int) -> Pitch:
    while abs(pitch.alter) > most_signs:
        pitch = Interval(1 if pitch.alter > 0 else -1, 0).move(pitch)
    return pitch


def _moved_symbol(symbol: ChordSymbol, interval: Interval) -> ChordSymbol:
    def moved(tone: Tone) -> Tone:
        pitch = _simplified(interval.move(Pitch(LETTERS.index(tone.letter), tone.alter)), most_signs=1)
        return Tone(pitch.letter, pitch.alter)

    old = symbol.harmony
    new = old._replace(root=moved(old.root), bass=moved(old.bass) if old.bass else None)
    text = re.sub(r"[A-G][#b♯♭]?", str(new.root), symbol.text, count=1)
    grid = symbol.grid.moved(interval.semitones) if symbol.grid else None
    return ChordSymbol(new, re.sub(r"/ ?[A-G][#b♯♭]?", f"/{new.bass}", text), grid)


def _lead(score: ScoreData) -> tuple[Part, int]:
    """The part that tells the score's key, and the fifths from its written key to that.

    Parts that are all in one transposition, as one player's part is, go by their written key. Others by the sounding.
    """
    pitched = [part for part in score.parts if part.program != DRUMS] or score.parts
    shifts = [Interval(*part.transposition).fifths for part in pitched]
    lead = min(range(len(pitched)), key=lambda index: abs(shifts[index]))
    return pitched[lead], shifts[lead] if len(set(shifts)) > 1 else 0


def _opening_key(score: ScoreData, piece: range) -> int:
    part, shift = _lead(score)
    return part.keys_in_force()[piece.start] + shift


def _is_minor(score: ScoreData, piece: range) -> bool:
    """Whether the piece's last bass note is the tonic of its signature's minor key."""
    lead, _ = _lead(score)
    keys = lead.keys_in_force()
    tonic = (7 * (keys[piece.start] + _RELATIVE_MINOR) + lead.transposition[1]) % 12
    in_opening_key = next((index for index in piece if keys[index] != keys[piece.start]), piece.stop)
    for index in reversed(piece if keys[piece[-1]] == keys[piece.start] else range(piece.start, in_opening_key)):
        notes = [
            (-chord.end, head.pitch.midi + part.transposition[1])
            for part in score.parts
            for chord in part.measures[index].chords
            for head in chord.heads
            if not head.unpitched
        ]
        if notes:
            return min(notes)[1] % 12 == tonic
    return False
