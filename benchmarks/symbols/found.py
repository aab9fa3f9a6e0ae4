"""The detector's output in the terms of `music.truth`."""

from collections.abc import Iterator

from music import SIGNS, Finding, head_feature

from notula.notation.vocabulary import ACCIDENTALS
from notula.reader.recognise.detections import CELL, Detection, DetectorOutput

_SURE = 0.5  # the least probability of a symbol that counts as found
_SHORTEST_STAFF = 30  # staff spaces
_SAME_COLUMN = 0.5

_STAVES = {"staff": "staff", "line_staff": "one-line staff", "tablature": "tablature staff"}
_PLAIN = {
    **{kind: kind for kind in (*SIGNS, "segno", "coda")},
    **{"clef_g_8vb": "octave clef", "time_plus": "plus in a metre", "repeat_end": "repeat", "beat_repeat": "slash"},
    **{"bar_repeat": "bar repeat", "two_bar_repeat": "two bar repeat", "glissando_start": "glissando"},
    **{"octave_8": "octave 8", "octave_15": "octave 15", "grid": "chord grid"},
}
# kind -> the feature, and the attribute that must be read
_WITH_A_LABEL = {
    **{"rest": ("rest", "value_up"), "dynamic": ("dynamic", "dynamic")},
    **{"range_head": ("range mark", "step"), "figure_digit": ("bass figure", "digit")},
}


def found(output: DetectorOutput) -> Iterator[Finding]:
    for name, feature in _STAVES.items():
        if (output.maps[name] > 0).any(0).sum() * CELL > _SHORTEST_STAFF:
            yield feature, None
    symbols = [symbol for symbol in output.symbols if symbol.probability > _SURE]
    for symbol in _in_reading_order(symbols):
        yield from _of_head(symbol) if symbol.kind == "head" else _of_sign(symbol, symbols)


def _in_reading_order(symbols: list[Detection]) -> list[Detection]:
    """From left to right, and downwards where symbols of a kind are stacked."""
    columns: dict[str, float] = {}
    keys = {}
    for symbol in symbols:
        if symbol.x - columns.get(symbol.kind, -1e3) > _SAME_COLUMN:
            columns[symbol.kind] = symbol.x
        keys[symbol] = columns[symbol.kind], symbol.y
    return sorted(symbols, key=keys.get)


def _of_head(head: Detection) -> Iterator[Finding]:
    shape, stems = head.best("shape"), head.best("stems")
    value = head.best("value_down" if stems == "down" else "value_up")
    value = "longa" if value == "breve" and stems != "none" else value
    yield head_feature(shape, value), head.best("step") if shape != "slash" else None
    if head.best("letter") != "none":
        yield "letter in a head", head.best("letter")
    if head.best("cue"):
        yield "cue note", None
    if head.best("tremolo") == "between":
        yield "two-note tremolo", None


def _of_sign(sign: Detection, symbols: list[Detection]) -> Iterator[Finding]:
    if sign.kind in _PLAIN:
        yield _PLAIN[sign.kind], None
    elif sign.kind in _WITH_A_LABEL:
        feature, attribute = _WITH_A_LABEL[sign.kind]
        yield feature, sign.best(attribute)
    elif sign.kind in ACCIDENTALS:
        yield "accidental", sign.kind
    elif sign.kind == "fret":
        yield "fret", (sign.best("string"), sign.best("fret"))
    elif sign.kind == "metronome_note":
        yield "metronome note", sign.best("value_up") + "." * sign.best("dots_up")
    elif sign.kind in ("rehearsal_mark", "bar_number") and sign.best("enclosure") == "box":
        yield "boxed label", None
    elif sign.kind == "ending_start":  # an older model knows only the first number
        yield "ending", sign.best("passes") if sign.spread("passes").any() else str(sign.best("digit"))
    elif sign.kind == "multi_rest":
        digits = [d for d in symbols if d.kind == "time_digit" and abs(d.x - sign.x) < 3 and 2 < sign.y - d.y < 6]
        yield "multi rest", int("".join(str(digit.best("digit")) for digit in digits) or 0)
