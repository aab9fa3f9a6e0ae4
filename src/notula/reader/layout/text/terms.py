"""Tempo and expression words: mend misread terms, and drop scraps."""

import re

from notula.notation.chord_spelling import NO_CHORD, is_no_chord
from notula.notation.vocabulary import DYNAMICS

TERMS = """
accel accelerando adagio agitato allargando allegretto allegro andante andantino animato appassionato arco assai
brillante calando cantabile cantando capo coda cres cresc crescendo decresc decrescendo delicato dim dimin diminuendo
dolce dolcissimo energico espress espressivo fine forte forza fuoco grazioso larghetto largo legato leggero leggiero
lento maestoso marcato meno moderato molto morendo mosso moto perdendosi pesante piano pizz poco presto primo rall
rallent rallentando rinf risoluto rit ritard ritardando riten ritenuto rubato scherz scherzando segno sempre simile
slentando smorz smorzando sostenuto sotto stacc staccato stretto stringendo subito tempo ten tenuto tranquillo trio
vivace vivo voce
""".split()  # noqa: SIM905
# Letters that worn italics make alike.
_SHAPES = str.maketrans("eltuvy", "ciinrg")
_BY_SHAPE = {term.translate(_SHAPES): term for term in TERMS}
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_ABBREVIATION = re.compile(r"(\w\. ?){2,}")
_MISREAD_SIGN = re.compile("[PLRT]e[do]|tr[mnw]*")  # a pedal mark or a trill
_SCRAPS = " -_~,'`\"|"
_FEWEST_LETTERS = 3
_LEAST_LETTER_SHARE = 0.4


def tidy(text: str, *, exact: bool = False) -> str:
    """The words as they should read, or nothing if they are only a number, a sign or a scrap."""
    if is_no_chord(text):
        return NO_CHORD
    text = text.strip(_SCRAPS) if exact else _LONG_WORD.sub(_mend, text.strip(_SCRAPS))
    letters = "".join(filter(str.isalpha, text))
    if letters in DYNAMICS or _MISREAD_SIGN.fullmatch(letters):
        return ""
    wordy = len(letters) >= _FEWEST_LETTERS and len(letters) > _LEAST_LETTER_SHARE * len(text)
    return text if wordy or _ABBREVIATION.fullmatch(text) else ""


def is_instruction(text: str) -> bool:
    return any(word in TERMS or word in ("d.c", "d.s") for word in re.findall(r"\w+(?:\.\w)?", text.lower()))


def _mend(match: re.Match[str]) -> str:
    word = match[0]
    term = _BY_SHAPE.get(word.lower().translate(_SHAPES))
    if term is None or word.lower() in TERMS:
        return word
    return term.capitalize() if word[0].isupper() else term
