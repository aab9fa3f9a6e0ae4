"""For a class that a linker has never seen: one that it may know, and that is linked in the same way."""

import re
from functools import lru_cache

_STAND_INS = {
    "flag(32nd|64th|128th|256th|512th|1024th)": "flag16th",
    "rest(32nd|64th|128th|256th|512th|1024th)": "rest16th",
    "rest(DoubleWhole|Longa|Maxima)": "restWhole",
    "notehead(Half|Whole|DoubleWhole)Small": "noteheadFullSmall",
    "noteheadDoubleWhole(Square)?": "noteheadHalf",
    "noteheadX(Black|Ornate)": "noteheadFull",
    "accidentalDoubleFlat": "accidentalFlat",
    "articulationMarcato": "articulationAccent",
    "articStaccatissimo": "articulationStaccato",
    "ornamentMordent": "ornament",
    "barlineDotted": "barline",
    "barlineFinal": "barlineHeavy",
    "segnoSerpent": "measureSeparator",
    "timeSigCutCommon": "timeSigCommon",
    r"numeral\d|tupletColon|timeSig(Slash|FractionalSlash|Plus|Equals)": "numeral3",
    "dynamicLetter[A-Z]": "dynamicLetterS",
    "characterSmall[A-Z]": "characterSmallE",
    "characterCapital[A-Z]": "characterCapitalA",
    # These own their letters and figures, where those have nodes.
    "lyricsText|instrumentName|rehearsalMark|barNumber|figuredBassText": "otherText",
}


@lru_cache(1024)
def stand_in(plain_kind: str) -> str | None:
    return next((kind for pattern, kind in _STAND_INS.items() if re.fullmatch(pattern, plain_kind)), None)
