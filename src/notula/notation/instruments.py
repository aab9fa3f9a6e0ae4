"""What a part's name says about its sound and its transposition, in English, Italian, German or French."""

import re
import unicodedata

Interval = tuple[int, int]  # degrees and semitones, from written to sounding pitch

PIANO, VOICE, DRUMS = 1, 53, 0
# A pattern for the start of a word, the General MIDI program, and the usual transposition. The first match counts.
_INSTRUMENTS: list[tuple[str, int, Interval]] = [
    (r"picc|ottavino|kleine fl|petite fl", 73, (7, 12)),
    (r"(english|engl\.?) ?h|cor(no)? ?(ingl|angl)", 70, (-4, -7)),
    (r"bass ?[ck]lar|clar\w* bass", 72, (-8, -14)),
    (r"(contra|kontra|contre) ?-?(fag|bassoon|basson)", 71, (-7, -12)),
    (r"fag|bassoon|basson|bsn|fg\b", 71, (0, 0)),
    (r"[ck]ontr[ae] ?-?b|double ?b|c\.? ?b\b|kb\b", 44, (-7, -12)),
    (r"sop\w* sax", 65, (-1, -2)),
    (r"alto? ?sax|sax\w* alt", 66, (-5, -9)),
    (r"tenor ?sax|sax\w* ten", 67, (-8, -14)),
    (r"bari\w* ?sax|sax\w* bar", 68, (-12, -21)),
    (r"violon?c|v?\.?cell|vl?c\b", 43, (0, 0)),
    (r"viol[ae]s?\b|bratsch|vl[ae]\b", 42, (0, 0)),
    (r"viol|vl?n|vl\b|geige", 41, (0, 0)),
    (r"recorder|blockfl", 75, (0, 0)),
    (r"fl(ut|aut|ot|\b)", 74, (0, 0)),
    (r"h?obo|ob\b|hautb", 69, (0, 0)),
    (r"[ck]lar(?!in[oi]\b)|[ck][li]\b", 72, (-1, -2)),
    (r"trombon|posaun|tbn|trb\b", 58, (0, 0)),
    (r"tr[ou]mp|tromb[ae]|cornet|tpt|clarin", 57, (-1, -2)),
    (r"horn|corn[oi]|cors?\b|hn\b", 61, (-4, -7)),
    (r"tuba|tba\b", 59, (0, 0)),
    (r"timp|pauk|timbal", 48, (0, 0)),
    (r"drum|perc|schlagz|batteri|snare|cymbal|piatti|triang|tambur|gran cassa", DRUMS, (0, 0)),
    (r"harpsi|cembal|clavec", 7, (0, 0)),
    (r"harp|arpa|harfe", 47, (0, 0)),
    (r"org", 20, (0, 0)),
    (r"guit|chitar|gitar", 25, (0, 0)),  # its octave is in its clef
    (r"pian|[ck]lavier|pno|pf", PIANO, (0, 0)),
    (r"voi[cx]|voce|sing|gesang|cant|chant|sopr|mezzo|alt|ten|bari|bass\b|cho[ir]|coro", VOICE, (0, 0)),
]
_IN_A_KEY = (57, 61, 72)
# What a written C sounds, going down.
_KEYS: dict[str, Interval] = {
    "c|do|ut": (0, 0),
    "h": (-1, -1),
    "bb?|b ?-?flat|si ?b(emol\\w*)?": (-1, -2),
    "a|la": (-2, -3),
    "g|sol": (-3, -5),
    "f|fa": (-4, -7),
    "eb|es|e ?-?flat|mi ?b(emol\\w*)?": (-5, -9),
    "e|mi": (-5, -8),
    "d|re": (-6, -10),
}


def plain_name(name: str) -> str:
    """In lower case and without accents."""
    letters = unicodedata.normalize("NFKD", name.replace("♭", "b").casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _plain(name: str) -> str:
    return plain_name(name).encode("ascii", "ignore").decode()


def is_instrument(name: str) -> bool:
    return any(re.search(rf"\b({pattern})", _plain(name)) for pattern, _, _ in _INSTRUMENTS)


def identify(name: str, *, sung: bool = False) -> tuple[int, Interval]:
    plain = _plain(name)
    for pattern, program, usual in _INSTRUMENTS:
        if re.search(rf"\b({pattern})", plain):
            return program, _keyed(plain, program, usual) if program in _IN_A_KEY else usual
    return VOICE if sung else PIANO, (0, 0)


def _keyed(name: str, program: int, usual: Interval) -> Interval:
    for pattern, (degrees, semitones) in _KEYS.items():
        if re.search(rf"(\b(in|en) ?|^|\()({pattern})(?![a-z])", name):
            # Horns sound below what is written, in C by a whole octave; the small trumpets and clarinets above.
            octaves = (0 if degrees else -1) if program == 61 else int(degrees < -3) - (usual[0] < -7)
            return degrees + 7 * octaves, semitones + 12 * octaves
    return usual
