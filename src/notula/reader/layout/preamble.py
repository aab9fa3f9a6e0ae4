"""What an editor prints before the music begins: the original clefs, and each singer's range as two heads."""

from dataclasses import replace

from notula.notation.vocabulary import ACCIDENTALS, BARLINES, CLEFS, TIME_SIGNS
from notula.reader.recognise.staff_symbols import Staff

_SURE_SIGN = 0.8
_LIKELY = 0.5
_ON_THE_STAFF = 2.0  # staff spaces from the middle line
_MUSIC = ("head", "rest", "multi_rest", "bar_repeat", "beat_repeat")
_HEADS = ("head", "range_head")  # the detector may take either of the two for a note
_SHORTEST_SCRAP, _LONGEST_SCRAP = 7.0, 25.0  # from its start to the middle of the clef after it
_LINE_TO_CLEF, _CLEF_TO_METRE = 2.6, 12.0
_ONE_COLUMN = 1.5
_CLOSE_BEHIND = 6.0  # from the heads to the sign after them


def without_preamble(staff: Staff) -> Staff:
    return _without_range(_without_old_clef(staff))


def _without_old_clef(staff: Staff) -> Staff:
    """It stands on a scrap of staff, which ends at the system's opening line."""
    likely = [s for s in staff.symbols if s.probability > _LIKELY and abs(s.height) < _ON_THE_STAFF]
    # The scrap may show the first note too, so the music is looked for after that line, if it was seen.
    lines = (s.x for s in likely if s.kind == "staff_start" and s.x < staff.left + _LONGEST_SCRAP)
    opening = max(lines, default=staff.left)
    notes = (s.x for s in staff.symbols if s.kind in _MUSIC and s.probability > _LIKELY and s.x > opening)
    music = min(notes, default=staff.left)
    clef = max((s.x for s in likely if s.kind in CLEFS and s.x < music), default=staff.left)
    has_metre = any(s.kind in TIME_SIGNS and clef < s.x < clef + _CLEF_TO_METRE for s in likely)
    if clef < staff.left + _SHORTEST_SCRAP or not has_metre:
        return staff
    start = clef - _LINE_TO_CLEF
    kept, symbols = staff.xs > start, [symbol for symbol in staff.symbols if symbol.x > start]
    return replace(staff, xs=staff.xs[kept], ys=staff.ys[kept], symbols=symbols)


def _without_range(staff: Staff) -> Staff:
    heads = [symbol for symbol in staff.symbols if symbol.kind in _HEADS and symbol.probability > _LIKELY]
    if not heads:
        return staff
    x = heads[0].x
    sure = [s for s in staff.symbols if s.probability > _SURE_SIGN and abs(s.height) < _ON_THE_STAFF]
    clefs = [symbol for symbol in sure if symbol.kind in CLEFS]
    signs = [symbol for symbol in sure if symbol.kind in TIME_SIGNS] + clefs[:1]
    end = min((sign.x for sign in signs if x < sign.x < x + _CLOSE_BEHIND), default=None)
    if end is None or not clefs or clefs[0].x > end:
        return staff
    before = [symbol for symbol in staff.symbols if symbol.x < end]
    barred = any(s.kind in BARLINES and s.probability > _LIKELY and s.x > x for s in before)
    own = [head for head in heads if head.x < end]
    if barred or own[-1].x > x + _ONE_COLUMN or (len(own) != 2 and end == clefs[0].x):
        return staff
    marks = {s for s in before if s.kind in _HEADS or (s.kind in ACCIDENTALS and x - 2 * _ONE_COLUMN < s.x < x)}
    return replace(staff, symbols=[symbol for symbol in staff.symbols if symbol not in marks])
