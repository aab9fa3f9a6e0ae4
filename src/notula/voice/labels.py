"""The names of a table's classes: which are misspellings of another, and which one is the disease."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from rapidfuzz.distance import OSA

from notula.errors import UsageError
from notula.tables import Row

# Without accents, as `_plain` leaves them. A label must be one of these whole, so "abnormal" is not "normal".
_HEALTHY = re.compile(
    r"health(y|ies)|well|norm(al(e|es|ni|ny)?|a|ophonic)?|controls?|control[eo]s?|controllo|kontrol(le|a)?|hc|h|n"
    r"|negativ[eoa]?|negatif|neg|no|false|0|-|san[oaie]s?|sadi[oa]s?|saudave(l|is)|saine?s?|gesund(e|er)?|gezond"
    r"|frisk|terve|zdrav[yai]?|zdrow[yai]|egeszseges|sanatos|saglikli|здоров\w*|норма|健康|正常|健常|정상|سليم"
    r"|(non?|not|un)[ -]?(pathological|dysphonic|disordered|affected|sick|ill)"
)
_DISEASED = re.compile(
    r"pat(h?olo|ient)\w*|pacien\w*|pazient\w*|d[iy]s(ph|f)on\w*|disorder\w*|disease\w*|abnormal|unhealthy|sick|ill"
    r"|cases?|positi[vf]\w*|pos|yes|true|1|\+|enferm[oa]s?|doentes?|malades?|malat[oaie]|krank\w*|ziek|chor[ya]"
)
_NUMBERING = re.compile(r"\d+|\b[a-z]\b|\b[ivx]+\b|\+")
_STRAY_MARKS = " .,;:!?'\"`*_"
_SHORTEST_MISSPELT = 5  # letters; shorter labels that differ in one, such as spoken words, are often meant
_RARE = 1 / 4  # of a class's rows; a misspelling is the exception


def check_spellings(labelled: Sequence[tuple[str, Row]]) -> None:
    """Refuses a label that looks like a slip of another, since it would become a class of its own."""
    counts = Counter(label for label, _ in labelled)
    for (usual, many), (stray, few) in combinations(counts.most_common(100), 2):
        if _is_slip(usual, stray, rare=few <= _RARE * many):
            row = next(row for label, row in labelled if label == stray)
            raise row.error(f'the label "{stray}" looks like "{usual}"; correct it, or name the classes more apart')


def positive_class(classes: Sequence[str], wanted: str | None) -> tuple[int | None, bool]:
    """The index of the class to detect, or None among more than two; and whether that is only a guess."""
    names = [name.casefold() for name in classes]
    if wanted is not None:
        spelling = unicodedata.normalize("NFC", wanted).casefold()
        if len(names) > 2 or spelling not in names:
            raise UsageError(f"the positive class must be one of two; the table has {', '.join(classes)}")
        return names.index(spelling), False
    if len(names) > 2:
        return None, False
    first, second = map(_sickness, classes)
    return int(second >= first), first == second


def _sickness(label: str) -> int:
    return -1 if _HEALTHY.fullmatch(_plain(label)) else 1 if _DISEASED.fullmatch(_plain(label)) else 0


def _is_slip(usual: str, stray: str, rare: bool) -> bool:
    if _bare(usual) == _bare(stray) != "":
        return True
    one, other = _plain(usual), _plain(stray)
    if min(len(one), len(other)) < _SHORTEST_MISSPELT:
        return rare and _sickness(usual) == _sickness(stray) != 0 and OSA.distance(one, other) <= 1
    if one == other:
        return True
    # "grade 1" and "grade 2", or "type a" and "type b", are told apart on purpose.
    numbered = _NUMBERING.findall(one) != _NUMBERING.findall(other)
    return rare and not numbered and OSA.distance(one, other) <= 1


def _bare(label: str) -> str:
    """Without case, stray punctuation at its ends, or differences in how its words are joined."""
    text = unicodedata.normalize("NFKC", label).casefold().strip(_STRAY_MARKS)
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", " ", text)


def _plain(label: str) -> str:
    """The same without the accents of Latin letters."""
    unaccented = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", _bare(label)))
    return unicodedata.normalize("NFC", unaccented).replace("\N{LATIN SMALL LETTER DOTLESS I}", "i")
