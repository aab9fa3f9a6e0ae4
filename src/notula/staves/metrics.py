"""Error rates of transcriptions, pooled over staves as in section 6.1 of the paper."""

import os
from collections import Counter
from dataclasses import dataclass, field

from rapidfuzz.distance import Levenshtein

from notula.errors import InputError
from notula.staves import agnostic, encodings
from notula.staves.encodings import ADVANCE, Encoding, TokenError
from notula.staves.labels import Example, encoding_of
from notula.staves.statistics import GROUPS, groups_of
from notula.staves.symbols import measure

NOTHING = "(nothing)"


@dataclass
class Errors:
    staves: int = 0
    wrong_staves: int = 0
    symbols: int = 0
    edits: int = 0
    pitch_edits: int = 0
    rhythm_edits: int = 0
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)  # the true token, and what was read

    def add(self, truth: str, reading: str) -> None:
        true, read = _symbols(truth), _symbols(reading)
        edits = Levenshtein.editops(true, read)
        self.staves += 1
        self.wrong_staves += bool(edits)
        self.symbols += len(true)
        self.edits += len(edits)
        self.pitch_edits += Levenshtein.distance(_aspect(true, 0), _aspect(read, 0))
        self.rhythm_edits += Levenshtein.distance(_aspect(true, 1), _aspect(read, 1))
        for edit in edits:
            was = NOTHING if edit.tag == "insert" else true[edit.src_pos]
            self.confusions[was, NOTHING if edit.tag == "delete" else read[edit.dest_pos]] += 1

    def rates(self) -> dict[str, float]:
        """In percent."""
        symbols = max(self.symbols, 1)
        return {
            "SER": 100 * self.edits / symbols,
            "SeqER": 100 * self.wrong_staves / max(self.staves, 1),
            "pitch SER": 100 * self.pitch_edits / symbols,
            "rhythm SER": 100 * self.rhythm_edits / symbols,
        }


def _symbols(label: str) -> list[str]:
    return encodings.in_full(label, encodings.recognise([label])).replace(ADVANCE, " ").split()


def _aspect(tokens: list[str], index: int) -> list[str]:
    return [part for token in tokens if (part := _halves(token)[index])]


def _halves(token: str) -> tuple[str, str]:
    """What a token says about pitch, and all else that it says."""
    if token.startswith(("clef", "keySignature", "accidental")):
        return token, ""
    if not token.startswith(("note", "gracenote")):
        return "", token
    kind, _, rest = token.partition("-")
    if agnostic.TOKEN.fullmatch(token):
        return rest, kind
    pitch, _, length = rest.partition("_")
    return pitch, f"{kind}_{length}"


@dataclass
class ErrorReport:
    groups: dict[str, Errors]  # all, monophonic, polyphonic and hard
    missing: list[Example]  # staves with no transcription, which count as read empty
    oddities: list[InputError]  # true labels that are not in the encoding


def evaluate(truth: list[Example], readings: list[Example], split: str | None = None) -> ErrorReport:
    """Score one split, or else each split in which something was transcribed."""
    encoding, given = encoding_of(truth), encoding_of(readings)
    if encodings.is_agnostic(encoding) != encodings.is_agnostic(given) and any(reading.tokens for reading in readings):
        raise InputError(readings[0].file, f"these tokens are {given} and the true ones are {encoding}")
    found = _match(truth, readings)
    splits = {split} if split else {example.split for example in found}
    result = ErrorReport({name: Errors() for name in GROUPS}, [], [])
    for example in (example for example in truth if example.split in splits):
        if not example.tokens:
            raise example.error("no true tokens")
        result.missing += [example] * (example not in found)
        try:
            groups = groups_of(measure(example.line(encoding)))
        except InputError as error:  # tokens of one's own can still be compared
            groups = ["all"]
            result.oddities.append(error)
        reading = _comparable(found.get(example, ""), given, encoding)
        for name in groups:
            result.groups[name].add(example.tokens, reading)
    if len(result.missing) == result.groups["all"].staves:
        raise InputError(readings[0].file, f"none of these images is in the {split} split")
    return result


def _comparable(reading: str, given: Encoding, wanted: Encoding) -> str:
    """A key without signs is a token in one encoding and not in another. That is no misreading."""
    if encodings.full_form(given) == encodings.full_form(wanted):
        return reading
    try:
        return encodings.translate(reading, given, wanted)
    except TokenError:
        return reading


def _match(truth: list[Example], readings: list[Example]) -> dict[Example, str]:
    """An image is the same by its place, by its name as written, or by a file name that only one has."""
    keys = [
        lambda example: os.path.normcase(os.path.realpath(example.image)),
        lambda example: example.name,
        lambda example: example.image.name,
    ]
    indexes: list[dict[str, list[Example]]] = [{} for _ in keys]
    for example in truth:
        for key, index in zip(keys, indexes, strict=True):
            index.setdefault(key(example), []).append(example)
        if len(indexes[1][example.name]) > 1:
            raise example.error(f'"{example.name}" is listed twice')
    found: dict[Example, str] = {}
    for reading in readings:
        matches = (index.get(key(reading), []) for key, index in zip(keys, indexes, strict=True))
        match = next((own[0] for own in matches if len(own) == 1), None)
        if match is None:
            raise reading.error(f'"{reading.name}" has no true label')
        if match in found:
            raise reading.error(f'"{reading.name}" is listed twice')
        found[match] = reading.tokens
    return found
