"""The instruments that a part's name may stand for, in English, German, French, Italian and Spanish."""

from typing import NamedTuple

from notula.notation.intervals import Interval

PIANO, VOICE, DRUMS = 1, 53, 0  # General MIDI programs

# From written to sounding pitch.
AT_PITCH = Interval(0, 0)
_UP_8, _UP_15, _DOWN_8 = Interval(7, 12), Interval(14, 24), Interval(-7, -12)
_B_FLAT, _LOW_B_FLAT, _LOWEST_B_FLAT = Interval(-1, -2), Interval(-8, -14), Interval(-15, -26)
_HIGH_E_FLAT, _E_FLAT, _LOW_E_FLAT = Interval(2, 3), Interval(-5, -9), Interval(-12, -21)
_A, _G, _F = Interval(-2, -3), Interval(-3, -5), Interval(-4, -7)


class Instrument(NamedTuple):
    pattern: str  # for the start of a word, in lower case and without accents
    sound: str  # from MusicXML's list of standard sounds
    program: int
    transposition: Interval = AT_PITCH  # the usual one
    lowest_key: int | None = None  # if it is built in several keys, the semitones of the lowest transposition
    treble_only: bool = False  # low brass is at pitch in the bass clef, and transposed in the treble clef


def _sized(size: str, family: str) -> str:
    """The size stands before the family in English and German, and after it in the other languages."""
    return rf"({size})[ .-]*({family})|({family})\w*[ .-]*({size})\b"


_SOPRANO, _ALTO, _TENOR = r"sopran[oe]?|sop|s", r"contralto|alto?|a", r"tenore?|ten|t"
_BARITONE, _BASS = r"bar[iy]ton[eo]?|bari?|b", r"bass[eo]?|bajo|bs|b(?=\.)"
_CONTRA = r"[ck]ontr[ae]"
_FLUTE = r"flute|flaut|flote|fl\b"
_RECORDER = r"recorder|blockfl|flutes? a bec|flaut[oia]s? d[ou]lc|rec\b"
_CLARINET = r"[ck]larin+e|[ck]lar\b|[ck]l\b|[ck]i\b"
_SAX = r"sax(o[pf]|e?s?\b)|sassof|sx\b"
_BASSOON = r"bassoon|basson|fag(ot|\b)|bsn|fg\b"
_TRUMPET = r"tr[ou]mpet|tromb[ae]\b|tr?pt|trp\b|clarin[oi]?\b"
_TROMBONE = r"trombon|posaun|pos\b|tbn|trbn?\b"
_GUITAR = r"guit|chitar|gitar|gtr"

# The first match counts, so a family's plain name follows those of its members.
INSTRUMENTS = [
    Instrument(_sized(r"piccol[oa]|picc", _TRUMPET), "brass.trumpet.piccolo", 57, Interval(6, 10), 5),
    Instrument(_sized("piccolo|petite|kleine", _CLARINET) + "|requinto", "wind.reed.clarinet", 72, _HIGH_E_FLAT, 1),
    Instrument(r"pic[ck]ol|picc\b|ottavino|kleine fl|petite fl|flautin", "wind.flutes.flute.piccolo", 73, _UP_8, 12),
    Instrument(_RECORDER, "wind.flutes.recorder", 75),  # its octave is in its clef
    Instrument(_sized(_ALTO, _FLUTE), "wind.flutes.flute.alto", 74, _G),
    Instrument(_sized(_BASS, _FLUTE), "wind.flutes.flute.bass", 74, _DOWN_8),
    Instrument(rf"{_FLUTE}|querfl|travers", "wind.flutes.flute", 74, AT_PITCH, -5),
    Instrument(r"eng\w*\.? ?h|cor(no)?\.? ?(ingl|angl)|e\. ?h\b", "wind.reed.english-horn", 70, _F),
    Instrument(r"(oboe|hautbois) d.{0,2}amo", "wind.reed.oboe-damore", 69, _A),
    Instrument(r"h?obo[ei]|ob\b|hautb|htb", "wind.reed.oboe", 69),
    Instrument(r"bassett? ?h|cor\w* d[ei] basset", "wind.reed.basset-horn", 72, _F),
    Instrument(_sized(rf"{_CONTRA}[ -]?alto", _CLARINET), "wind.reed.clarinet.contra-alto", 72, _LOW_E_FLAT),
    Instrument(_sized(rf"{_CONTRA}b+a\w+|cb", _CLARINET), "wind.reed.clarinet.contrabass", 72, _LOWEST_B_FLAT),
    Instrument(_sized(_BASS, _CLARINET) + "|clarone", "wind.reed.clarinet.bass", 72, _LOW_B_FLAT, -17),
    Instrument(_sized("alto?", _CLARINET), "wind.reed.clarinet.alto", 72, _E_FLAT),
    Instrument(_CLARINET, "wind.reed.clarinet", 72, _B_FLAT, -5),
    Instrument(rf"({_CONTRA}|double)[ -]?({_BASSOON})|cbsn|kfg", "wind.reed.contrabassoon", 71, _DOWN_8),
    Instrument(_BASSOON, "wind.reed.bassoon", 71),
    Instrument(r"saxhorn", "brass.saxhorn", 61, _E_FLAT, -14),
    Instrument(_sized(_SOPRANO, _SAX), "wind.reed.saxophone.soprano", 65, _B_FLAT),
    Instrument(_sized(_ALTO, _SAX), "wind.reed.saxophone.alto", 66, _E_FLAT),
    Instrument(_sized(_TENOR, _SAX), "wind.reed.saxophone.tenor", 67, _LOW_B_FLAT),
    Instrument(_sized("bass[eo]?|bajo", _SAX), "wind.reed.saxophone.bass", 68, _LOWEST_B_FLAT),
    Instrument(_sized(_BARITONE, _SAX), "wind.reed.saxophone.baritone", 68, _LOW_E_FLAT),
    Instrument(_SAX, "wind.reed.saxophone", 66, _E_FLAT, -14),
    Instrument(r"flu?e?gel|flugh|flicorn|fliscorn|bugle", "brass.flugelhorn", 57, _B_FLAT, -5),
    Instrument(r"mellophon|melofon", "brass.mellophone", 61, _F, -12),
    Instrument(r"eu(ph|f)(on|\b)|bombardin", "brass.euphonium", 59, _LOW_B_FLAT, -17, treble_only=True),
    Instrument(r"bari\w*\.? ?h(or)?n|baritone [tb]\.? ?c\b", "brass.baritone-horn", 58, _LOW_B_FLAT, -17, True),
    Instrument(r"(tenor|alto?) ?h(or)?n|genis", "brass.alto-horn", 61, _E_FLAT, -14),
    Instrument(_sized(_BASS, _TROMBONE), "brass.trombone.bass", 58),
    Instrument(_TROMBONE, "brass.trombone", 58, _LOW_B_FLAT, -17, treble_only=True),
    Instrument(_sized(_BASS, _TRUMPET), "brass.trumpet.bass", 57, _LOW_B_FLAT, -17),
    Instrument(_sized("soprano|sop", "cornet"), "brass.cornet.soprano", 57, _HIGH_E_FLAT),
    Instrument(r"cornett[oi]\b|zink", "brass.cornett", 57),
    Instrument(r"[ck]ornet|piston|cnt\b", "brass.cornet", 57, _B_FLAT, -5),
    Instrument(_TRUMPET, "brass.trumpet", 57, _B_FLAT, -5),
    Instrument(r"(wald)?ho?rn(s|er)?\b|corn[oi]|cors?\b|hns?\b|trompas?\b", "brass.french-horn", 61, _F, -12),
    Instrument(r"sousa[pf]", "brass.sousaphone", 59, _LOWEST_B_FLAT, -26, treble_only=True),
    Instrument(r"(bass)?tuba|tba\b|bombardon|(e?e|bb)b? bass\b", "brass.tuba", 59, _LOWEST_B_FLAT, -26, True),
    Instrument(r"violon?[ck]|violon\w+l|v?\.?cell|chelo|vl?c\b|vcl", "strings.cello", 43),
    Instrument(
        rf"{_CONTRA} ?-?b|(double|string|upright) ?b|c\.? ?b\b|[kd]b\b(?! \w)", "strings.contrabass", 44, _DOWN_8
    ),
    Instrument(r"viol[ae] d[ae] gamb|gamb[ae]|viols?\b(?!\.)|violone\b", "strings.viol", 43),
    Instrument(r"viol[ae]s?\b|violen|bratsch|vl[ae]\b|va\b", "strings.viola", 42),
    Instrument(r"violin|violons?\b|viol\.|vl?n|vl\b|geige|fiddle", "strings.violin", 41),
    Instrument(r"strings|streicher|cordes|archi\b|cuerdas", "strings.group", 49),
    Instrument(r"timp|pauk|timbal", "drum.timpani", 48),
    Instrument(r"glockensp|glock\b|campanelli|bells\b|lira\b", "pitched-percussion.glockenspiel", 10, _UP_15),
    Instrument(r"x[iy]lo", "pitched-percussion.xylophone", 14, _UP_8),
    Instrument(r"vibra[pf]|vibes", "pitched-percussion.vibraphone", 12),
    Instrument(r"marimba", "pitched-percussion.marimba", 13),
    Instrument(r"chimes|(rohren)?glocken|cloches|campan[ea]", "pitched-percussion.tubular-bells", 15),
    Instrument(r"snare|kleine tr|caisse claire|caja\b|rullante", "drum.snare-drum", DRUMS),
    Instrument(r"bass drum|grosse (tr|caisse)|gran cassa|bombo\b", "drum.bass-drum", DRUMS),
    Instrument(r"cymbal|piatti|becken|plat(ill)?os", "metal.cymbal.clash", DRUMS),
    Instrument(r"triang", "metal.triangle", DRUMS),
    Instrument(r"drum(s|set|kit)?\b|perc(u|\b)|schlagz|batt?eri|tambo?ur(ine|[oi]?\b)|tambor", "drum.group.set", DRUMS),
    Instrument(r"harpsi|cembal|clave[cs]|clavicemb", "keyboard.harpsichord", 7),
    Instrument(r"harp|arpa|harfe", "pluck.harp", 47),
    Instrument(r"celest", "keyboard.celesta", 9, _UP_8),
    Instrument(r"a[ck]+ord[ei]on|fisarmon", "keyboard.accordion", 22),
    Instrument(r"harmonium", "keyboard.harmonium", 21),
    Instrument(r"org(an|el|ue|\b)", "keyboard.organ", 20),
    Instrument(rf"bass ?({_GUITAR})|e(l\w*)?[ .-]+bass|ba\w+ el[ei]", "pluck.bass.electric", 34, _DOWN_8),
    Instrument(_GUITAR, "pluck.guitar", 25),  # its octave is in its clef
    Instrument(r"mandolin|bandurria", "pluck.mandolin", 26),
    Instrument(r"banjo", "pluck.banjo", 106),
    Instrument(r"u[ck][ue]lele", "pluck.ukulele", 25),
    Instrument(r"lute|laute|luth|liuto|laud\b", "pluck.lute", 25),
    Instrument(r"pian(?!iss)|[ck]lavier|pno|pf|keyboard", "keyboard.piano", PIANO),
    Instrument(r"continuo|b\. ?c\b|generalbass", "keyboard.harpsichord", 7),
    Instrument(r"mezzo", "voice.mezzo-soprano", VOICE),
    Instrument(r"sopr|sop\b|dis[ck]ant|tiple", "voice.soprano", VOICE),
    Instrument(r"(contr)?alt([oi]s?|us)?\b", "voice.alto", VOICE),
    Instrument(r"tenor|ten\b", "voice.tenor", VOICE),
    Instrument(r"bar[iy](ton|\b)", "voice.baritone", VOICE),
    Instrument(r"bass([eoi]s?|us)?\b|bajos?\b", "voice.bass", VOICE),
    Instrument(
        r"voi[cx]|voc[eia]|voz\b|sing(st|er)|gesang|cant(o|us)|chant\b|cho(ir|eur|r\b)|coro\b", "voice.vocals", VOICE
    ),
]
