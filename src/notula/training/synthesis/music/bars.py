"""Rewrite a passage bar by bar: signatures, repeats, empty bars, and staves of other sizes."""

from lxml import etree

from notula.training.synthesis.dice import Dice

Element = etree._Element

_BEATS = ("2", "2", "3", "3", "3", "4", "4", "5", "6", "6", "7", "9", "12", "12", "1", "8", "10", "11", "15")
_ADDED_BEATS = ("3+2", "2+3", "3+3+2", "2+2+3", "3+2+2", "4+3")
_UNITS = (2, 4, 4, 4, 8, 8, 16)

_HEAVY = "<bar-style>light-heavy</bar-style>"
_BACK = '<repeat direction="backward"/>'
_FORWARD = '<bar-style>heavy-light</bar-style><repeat direction="forward"/>'
_ENDING = '<ending number="{}" type="{}"/>'.format
# What stands at the left and at the right of one bar, or of two in a row.
_BARLINES = [
    [("", "<bar-style>light-light</bar-style>")],
    [("", _HEAVY)],
    [("", _HEAVY + _BACK)],
    [("", _HEAVY + _BACK)],
    [(_FORWARD, "")],
    [("", _HEAVY + _BACK), (_FORWARD, "")],
]
_ENDINGS = [
    [(_ENDING(1, "start"), _HEAVY + _ENDING(1, "stop") + _BACK), (_ENDING(2, "start"), _ENDING(2, close))]
    for close in ("discontinue", "stop")
]


def _time(dice: Dice) -> str:
    symbol, beats, unit = dice.weighted({("common", "4", 4): 1, ("cut", "2", 2): 1, ("normal", "", 0): 5})
    beats = beats or dice.pick(_ADDED_BEATS if dice.chance(0.1) else _BEATS)
    return f'<time symbol="{symbol}"><beats>{beats}</beats><beat-type>{unit or dice.pick(_UNITS)}</beat-type></time>'


def change_signatures(parts: list[Element], dice: Dice) -> None:
    for number, row in enumerate(zip(*parts, strict=False)):
        signs = f"<key><fifths>{dice.count(-7, 7)}</fifths></key>" if dice.chance(0.15) else ""
        signs += _time(dice) if number == 0 or dice.chance(0.35) else ""
        for bar in row if signs else ():
            etree.strip_elements(bar, "time")
            bar.insert(number == 0, etree.fromstring(f"<attributes>{signs}</attributes>"))


def add_repeats(parts: list[Element], dice: Dice) -> None:
    """Double barlines and repeats. The extras put endings over some, in many styles."""
    _add_barlines(parts, dice, _BARLINES, apart=12)


def add_endings(parts: list[Element], dice: Dice) -> None:
    """Those, closer together, and Verovio's own endings."""
    _add_barlines(parts, dice, _BARLINES + _ENDINGS, apart=5)


def _add_barlines(parts: list[Element], dice: Dice, patterns: list[list[tuple[str, str]]], apart: int) -> None:
    rows, start = list(zip(*parts, strict=False)), dice.count(0, 2)
    while start < len(rows) - 1:
        for row, (left, right) in zip(rows[start:], dice.pick(patterns), strict=False):
            for bar in row:
                etree.strip_elements(bar, "barline")
                if left:
                    bar.insert(0, etree.fromstring(f'<barline location="left">{left}</barline>'))
                if right:
                    bar.append(etree.fromstring(f'<barline location="right">{right}</barline>'))
        start += dice.count(2, apart)


def empty_bars(parts: list[Element], dice: Dice) -> None:
    """Runs of bars with nothing printed in them, which the extras fill with rests and repeat signs."""
    for part in parts:
        left = 0
        for bar in part.findall("measure"):
            left = left or dice.count(1, 3) * dice.chance(0.3)
            if left:
                left -= 1
                etree.strip_elements(bar, "note", "backup", "forward", "direction")
                rest = '<note print-object="no"><rest/><duration>1</duration><type>quarter</type></note>'
                place = len(bar) - len(bar.findall("barline[@location='right']"))
                bar[place:place] = [etree.fromstring(rest) for _ in range(dice.count(1, 5))]


def add_multi_rests(parts: list[Element], dice: Dice) -> None:
    """Verovio swallows the bars that a multi-bar rest covers, so empty ones are supplied."""
    if len(parts) > 1 or parts[0].find("measure/attributes/staves") is not None:
        return
    rest = '<note><rest measure="yes"/><duration>4</duration></note>'
    for bar in dice.some(parts[0].findall("measure[note]"), 0.08):
        count = dice.count(2, dice.pick((9, 39)))
        style = f"<attributes><measure-style><multiple-rest>{count}</multiple-rest></measure-style></attributes>"
        for i in reversed(range(count)):
            bar.addnext(etree.fromstring(f'<measure number="0">{style * (i == 0)}{rest}</measure>'))


def change_staves(parts: list[Element], dice: Dice) -> None:
    """Make some staves small, as a soloist's is over the piano's, and give others to percussion."""
    for part in dice.some(parts[:-1], 0.5):
        opening = part.find("measure/attributes")
        if opening is None or opening.find("staves") is not None:
            continue
        if dice.chance(0.75):
            details = f"<staff-size>{dice.count(60, 89)}</staff-size>"
        else:
            details = f"<staff-lines>{dice.pick((1, 5))}</staff-lines>"
            for sign in opening.iter("sign"):
                sign.text = "percussion"
        opening.append(etree.fromstring(f"<staff-details>{details}</staff-details>"))
