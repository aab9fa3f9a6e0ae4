"""Read a chord symbol, as the spellings that two networks together find likeliest.

A recogniser taught on prose drops flats and takes raised figures for punctuation, so chord symbols have a small
network of their own. That one knows only English names and few kinds of lettering, and the other makes up for it.
"""

import re
from functools import cache
from itertools import groupby, islice, product
from typing import Any, NamedTuple

import numpy as np

from notula.notation.chord_spelling import NO_CHORD, ChordReading, Naming, in_english, is_no_chord, namings_of
from notula.notation.harmony import plain
from notula.reader.recognise.files.document import UNKNOWN
from notula.reader.recognise.networks import MODELS, open_session
from notula.reader.recognise.text.characters import LATIN, likeliest
from notula.reader.recognise.text.lines import TextLine, TextPatch
from notula.reader.recognise.text.reader import Frames, TextReader
from notula.reader.recognise.text.spellings import costs_of, folded, likely_spellings

WEIGHTS = MODELS / "chord_symbols.onnx"
ALPHABET = ["", *" ?ABCDEFG#b/+-^øoMmajindugst0123456789"]
HEIGHT = 40  # pixels
FRAME = 4  # pixels for each column of the network's output
BAND = 3.6  # the strip's height, in heights of a small letter

# What each network's characters mean in a chord symbol. The one for prose cannot tell small capitals from others.
_OWN_MEANINGS = {character: character for character in ALPHABET} | {" ": ""}
_PROSE_MEANINGS = {
    **{character: character.lower() for character in "ABCDEFGHIJLMNORSTUabcdefghijlmnorstu0123456789#/+-^ø"},
    **dict.fromkeys(["", *" ().,'’`\""], ""),  # noqa: RUF001
    **{sign: plain(sign) for sign in "♯♭°ºØΔ△\N{EN DASH}"},
    **{"é": "e", "É": "e", "—": "-", "_": "-", "y": "j"},
}
# What each may have seen when it says these, above all in hand lettering.
_OWN_LOOK_ALIKES = {"9": "7", "+": "-", "m": "-", "M": "m", "6": "b"}
_PROSE_LOOK_ALIKES = {
    "6": "b",
    "8": "b",
    "?": "7",
    "n": "7",
    "1": "7",
    "e": "a",
    "u": "a",
    "i": "j",
    "0": "o",
    "c": "6",
}
_COMMON_KINDS = ("", "7", "m", "m7", "maj7", "6", "m6", "9", "dim", "dim7", "sus4", "+", "-", "-7", "min", "m7b5")
_SIGNS = ("b", "#", "", "^", "o", "ø", "m", "maj", "7", "sus", "dim", "add", "+")
_MOST_FILLINGS = len(_SIGNS) ** 3
_ROOT = re.compile(r"(?i)sol|do|re|mi|fa|la|si|[a-h]")

# Costs are negative log odds.
_OWN_VETO, _PROSE_VETO = 9.0, 7.0  # the most that either network can hold against a spelling
_UNTAUGHT = 4.0  # what stands for the own network's cost, for a name that it never learnt
_DROPPED_SIGN = 2.0  # for the network for prose to leave out an accidental or a raised sign
_UNCOMMON_KIND, _EACH_FURTHER_SIGN, _WITH_A_BASS, _RARE_ROOT = 1.0, 0.4, 0.7, 2.0
_WORST_READING = 12.0
_WORST_RIVAL, _MOST_RIVALS = 5.0, 4

_HALF_A_LETTER = 0.5  # staff spaces


class ChordName(NamedTuple):
    readings: tuple[ChordReading, ...]  # the likeliest first
    cost: float  # of that one, against the word being anything at all

    @property
    def text(self) -> str:
        return self.readings[0].text

    @property
    def probability(self) -> float:
        among_rivals = 1 / sum(np.exp(-reading.cost) for reading in self.readings)
        return float(among_rivals / (1 + np.exp(self.cost - _WORST_READING)))


@cache
def _session() -> Any:
    return open_session(WEIGHTS)


def _own_frames(word: TextPatch, reader: TextReader) -> Frames:
    strip = reader.strip(TextLine([word]), HEIGHT, BAND)
    chances = _session().run(None, {"strip": strip.ink[None, None]})[0][0]
    return Frames(chances, strip.xs[FRAME // 2 :: FRAME], ALPHABET)


def rough_names(word: TextPatch, reader: TextReader) -> list[tuple[str, float, float]]:
    """What the own network alone makes of some text: each word, with its left and right. It is quick."""
    characters = likeliest(*_own_frames(word, reader))
    words = [list(own) for blank, own in groupby(characters, lambda character: character.text == " ") if not blank]
    return [("".join(c.text for c in own), own[0].x - _HALF_A_LETTER, own[-1].x + _HALF_A_LETTER) for own in words]


def read_chord_name(word: TextPatch, reader: TextReader) -> ChordName | None:
    text = word.own_text
    if is_no_chord(text) or namings_of(text):
        return ChordName((ChordReading(NO_CHORD if is_no_chord(text) else text, 0.0),), 0.0)
    # Fonts for chord symbols keep their flats and their "maj" under all kinds of characters.
    if text and (text.isascii() or not may_be_a_name(text)):
        return None

    own = folded(_own_frames(word, reader), _OWN_MEANINGS, _OWN_LOOK_ALIKES)
    all_prose = reader.chances(TextLine([word]), LATIN)
    prose = folded(all_prose, _PROSE_MEANINGS, _PROSE_LOOK_ALIKES)
    texts = _candidates(likely_spellings(own), likely_spellings(prose))
    if text:
        texts = [other for other in dict.fromkeys([*texts, *_filled_in(text)]) if _bears_out(text, other)]
    if not texts:
        return None
    costs = _own_costs(texts, own) + _prose_costs(texts, prose, all_prose) + [_rarity(other) for other in texts]
    order = np.argsort(costs, kind="stable")[:_MOST_RIVALS]
    least = float(costs[order[0]])
    readings = (ChordReading(texts[index], round(float(costs[index]) - least, 2)) for index in order)
    name = ChordName(tuple(reading for reading in readings if reading.cost < _WORST_RIVAL), least)
    return name if least < _WORST_READING or UNKNOWN in text else None


def may_be_a_name(own_text: str) -> bool:
    """Whether a PDF's word is a chord symbol, but for the characters that no chord symbol has."""
    ordinary = "".join(filter(str.isascii, plain(own_text)))
    return bool(namings_of(own_text)) or (bool(_ROOT.match(own_text)) and bool(namings_of(ordinary)))


def _candidates(own: list[str], prose: list[str]) -> list[str]:
    """What either network spells, and the common chords on each root that either sees."""
    spelt = [*own, *map(_with_capitals, prose)]
    roots = dict.fromkeys(match[0].capitalize() for text in spelt if (match := _ROOT.match(text)))
    roots |= dict.fromkeys(root[0] for root in roots)
    common = [root + sign + kind for root in roots for sign in ("", "b", "#") for kind in _COMMON_KINDS]
    signed = [_ROOT.sub(rf"\g<0>{sign}", text, count=1) for text in spelt for sign in "b#"]
    found = [text for text in dict.fromkeys([*spelt, *signed, *common]) if text[:1].isupper() and namings_of(text)]
    return found + [NO_CHORD] * ("nc" in prose)


def _filled_in(text: str) -> list[str]:
    """The chord symbols that a PDF's word may be, for any meaning of the first few characters that it does not name."""
    options = [_SIGNS if not own.isascii() else (own,) for own in plain(text)]
    spellings = map("".join, islice(product(*options), _MOST_FILLINGS))
    return [spelling for spelling in spellings if namings_of(spelling)]


def _with_capitals(text: str) -> str:
    return "/".join(part.capitalize() for part in text.split("/"))


def _bears_out(own_text: str, text: str) -> bool:
    """Whether a spelling has all the plain characters that the PDF gives, and something for each of the others."""
    pattern = "".join(re.escape(own) if own.isascii() else ".{0,3}" for own in plain(own_text))
    return bool(re.fullmatch(pattern, text, re.IGNORECASE))


def _own_costs(texts: list[str], frames: Frames) -> np.ndarray:
    taught = [bool(in_english(text, Naming.ENGLISH)) and set(text) <= set(ALPHABET) for text in texts]
    costs = costs_of([text if known else "?" for text, known in zip(texts, taught, strict=True)], frames)
    return np.where(taught, np.minimum(costs, _OWN_VETO), _UNTAUGHT)


def _prose_costs(texts: list[str], frames: Frames, unfolded: Frames) -> np.ndarray:
    """Against its own best reading. It may overlook signs, but there is no bound for a name that only it can read."""
    whole = ["".join(_PROSE_MEANINGS.get(own, "") for own in text) for text in texts]
    bare = [text[0] + re.sub(r"[b#^ø-]|(?<!d)o", "", text[1:]) for text in whole]
    costs = np.minimum(costs_of(whole, frames), costs_of(bare, frames) + _DROPPED_SIGN)
    costs -= min(costs.min(), -np.log(unfolded.chances.max(1)).sum())
    return np.where([bool(in_english(text, Naming.ENGLISH)) for text in texts], np.minimum(costs, _PROSE_VETO), costs)


def _rarity(text: str) -> float:
    english = next(filter(None, (in_english(text, naming) for naming in Naming)), "C")
    chord, _, bass = english.partition("/")
    kind = chord[1:].lstrip("#b")
    odd_kind = 0 if kind in _COMMON_KINDS else _UNCOMMON_KIND + _EACH_FURTHER_SIGN * len(kind)
    return odd_kind + _WITH_A_BASS * bool(bass) + _RARE_ROOT * (chord[:2] in ("B#", "E#", "Fb", "Cb"))
