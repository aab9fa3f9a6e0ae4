import random

import pytest
from lxml import etree
from musicxml_checks import musescore_errors, schema_errors, uneven_bars

from notula.notation.music import Pitch
from notula.staves import agnostic, encodings
from notula.staves.alphabet import Alphabet
from notula.staves.encodings import TokenError, parse, recognise, spell, translate
from notula.staves.symbols import BARLINE, KEYS, LENGTHS, LineSymbol, in_order, measure
from notula.staves.to_score import score_of

ADVANCE = "clef-G2 + keySignature-GM + note-A3_eighth + rest-quarter + barline + note-B3_whole note-D4_whole + barline"
# One incipit in both of PrIMuS's encodings.
SEMANTIC = (
    "clef-C1 keySignature-EbM timeSignature-2/4 multirest-23 barline rest-quarter rest-eighth note-Bb4_eighth barline "
    "note-Bb4_quarter. note-G4_eighth barline"
)
AGNOSTIC = (
    "clef.C-L1 accidental.flat-L4 accidental.flat-L2 accidental.flat-S3 digit.2-L4 digit.4-L2 digit.2-S5 digit.3-S5 "
    "multirest-L3 barline-L1 rest.quarter-L3 rest.eighth-L3 note.eighth-L4 barline-L1 note.quarter-L4 dot-S4 "
    "note.eighth-L3 barline-L1"
)
SHORT_SEMANTIC = "<1 kEbM s2/4 -23 | rq rz Bb4z | Bb4q. G4z |"
SHORT_AGNOSTIC = "c/2 b/8 b/4 b/5 2/8 4/4 2/9 3/9 m | rq/6 rE/6 NE/8 | Nq/8 ./7 NE/6 |"


def random_line(rng, voices=4):
    """Well-formed tokens that make no musical sense, as from a network that has not learnt much."""

    def sounding(kind):
        pitch = None if kind == "rest" else Pitch(rng.randint(22, 40), rng.choice([0, 0, 0, 1, -1, 2, -2]))
        return LineSymbol(kind, rng.choice(LENGTHS), rng.choice([0, 0, 1, 2]), pitch, fermata=rng.random() < 0.1)

    signs = [
        *[BARLINE] * 4,
        LineSymbol("clef", rng.choice(["G2", "F4", "C3", "C1"])),
        LineSymbol("keySignature", rng.choice(KEYS)),
        LineSymbol("timeSignature", rng.choice(["C", "C/", "3/4", "12/8", "2/3"])),
        LineSymbol("multirest", str(rng.randint(1, 12))),
    ]
    choices = [
        lambda: [rng.choice(signs)],
        lambda: [sounding("gracenote")],
        *[lambda: in_order(sounding(rng.choice(["note", "note", "rest"])) for _ in range(rng.randint(1, voices)))] * 3,
    ]
    line = [[LineSymbol("clef", "C3")], [LineSymbol("keySignature", "DM")]]
    for column in (rng.choice(choices)() for _ in range(rng.randint(1, 30))):
        line += [column, [BARLINE]] if column[0].kind == "multirest" else [column]
    return line


def test_the_short_form_is_the_papers():
    assert translate(ADVANCE, "advance", "short") == ">2 + kGM + A3z + rq + | + B3W D4W + |"


def test_the_short_monophonic_forms_are_the_papers():
    assert translate(SEMANTIC, "semantic", "short-semantic") == SHORT_SEMANTIC
    assert translate(AGNOSTIC, "agnostic", "short-agnostic") == SHORT_AGNOSTIC
    assert translate(SHORT_AGNOSTIC, "short-agnostic", "semantic") == SEMANTIC
    spellings = {
        "accidental.natural-S-3": "\\/-7",
        "note.beamedLeft2-L-1": "NL2/-2",
        "gracenote.beamedBoth1-S0": "GB1/-1",
        "note.double_whole-S7": "ND/13",
        "rest.sixty_fourth-L3": "rs/6",
        "digit.12-L4": "12/8",
        "metersign.C/-L3": ">",
        "fermata.above-S6": "^",
        "slur.start-L0": "s/0",
    }
    assert translate(" ".join(spellings), "agnostic", "short-agnostic").split() == list(spellings.values())


def test_beamed_grace_notes_are_spelled_as_in_primus():
    line = [[LineSymbol("gracenote", "sixteenth", pitch=Pitch(34, 0), beam=side)] for side in ("Right", "Left")]
    assert spell(line, "agnostic") == "gracenote.beamedBoth2-L3 gracenote.beamedBoth2-L3"


def test_a_multi_bar_rest_of_any_length_needs_only_ten_names():
    alphabet = Alphabet("semantic", [])
    for label in (f"multirest-{bars} barline" for bars in (*range(1, 150), 1111)):
        assert alphabet.decode(alphabet.encode(label, "semantic").tolist()) == label
    assert len(alphabet.names) == 11


def test_semantic_and_agnostic_say_the_same():
    assert translate(SEMANTIC, "semantic", "agnostic") == AGNOSTIC
    assert translate(AGNOSTIC, "agnostic", "semantic") == SEMANTIC


def test_a_tie_carries_its_accidental_over_the_barline():
    label = "clef.G-L2 accidental.sharp-S1 note.half-S1 slur.start-S1 barline-L1 slur.end-S1 note.half-S1 note.half-S1"
    semantic = "clef-G2 note-F#4_half tie barline note-F#4_half note-F4_half"
    assert translate(label, "agnostic", "semantic") == semantic
    assert translate(semantic, "semantic", "agnostic") == label
    assert [note.tied for note in score_of(parse(semantic, "semantic")).notes] == [True, False, False]


def test_encodings_are_recognised():
    labels = {"advance": ADVANCE, "semantic": SEMANTIC, "agnostic": AGNOSTIC, "short": "=4 + kCM + C3q"}
    labels |= {"short-semantic": f"| {SHORT_SEMANTIC}", "short-agnostic": f"| {SHORT_AGNOSTIC}"}
    assert all(recognise(["", label]) == name for name, label in labels.items())


@pytest.mark.parametrize("token", ["note-H4_quarter", "note-C4", "rest-long....", "clef-G9", "multirest-0", "C4q"])
def test_an_unknown_token_is_named(token):
    with pytest.raises(TokenError, match=f'unknown token "{token}"'):
        parse(f"clef-G2 + {token}", "advance")


def test_a_semantic_label_does_not_pass_for_one_great_chord():
    with pytest.raises(TokenError, match="missing"):
        parse(SEMANTIC, "advance")


@pytest.mark.parametrize(("encoding", "voices"), [("advance", 4), ("short", 4), ("semantic", 1), ("short-semantic", 1)])
def test_tokens_and_the_networks_alphabet_lose_nothing(encoding, voices):
    rng, alphabet = random.Random(1), Alphabet(encoding, [])
    for line in (random_line(rng, voices) for _ in range(200)):
        label = spell(line, encoding)
        assert parse(label, encoding) == line
        assert alphabet.decode(alphabet.encode(label, encoding).tolist()) == label


def test_agnostic_signs_in_any_order_give_known_tokens():
    rng, alphabet = random.Random(2), Alphabet("agnostic", [])
    for _ in range(200):
        tokens = spell(random_line(rng, 1), "agnostic").split()
        rng.shuffle(tokens)
        assert all(map(agnostic.TOKEN.fullmatch, tokens))
        assert alphabet.decode(alphabet.encode(" ".join(tokens), "agnostic").tolist()).split() == tokens
        short = translate(" ".join(tokens), "agnostic", "short-agnostic")
        assert translate(short, "short-agnostic", "agnostic").split() == tokens
        assert alphabet.decode(alphabet.encode(short, "short-agnostic").tolist(), "short-agnostic") == short
        assert all(map(encodings.symbol_of, translate(" ".join(tokens), "agnostic", "semantic").split()))


def test_measures():
    assert measure(parse(ADVANCE, "advance")) == (8, 2, 4.0, 2)
    assert measure(parse(" + ".join(["rest-eighth"] * 39 + ["barline"]), "advance")).hard


def test_a_column_starts_when_the_first_sounding_note_ends():
    score = score_of(parse("=4 + s3/4 + C3H. E3q + F3z + G3z + rq + | + -2 + | + a3z + B3W + |", "short"))
    assert [(n.pitch, n.onset, n.duration) for n in sorted(score.notes, key=lambda n: (n.onset, n.midi))] == [
        *(("C3", 0, 3), ("E3", 0, 1), ("F3", 1, 0.5), ("G3", 1.5, 0.5), ("A3", 9, 0), ("B3", 9, 4))
    ]


def test_triplets_are_found_where_a_bar_is_too_full():
    score = score_of(parse(">2 + s2/4 + C4q E4z + F4z + G4z + A4q + |", "short"))
    assert [str(note.onset) for note in score.notes] == ["0", "0", "1/3", "2/3", "1"]


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    rng, folder = random.Random(3), tmp_path_factory.mktemp("musicxml")
    lines = {folder / f"{i}.musicxml": random_line(rng, 1 + i % 4) for i in range(60)}
    for path, line in lines.items():
        score_of(line).write(path)
    return lines


def test_musicxml_has_every_note_in_full_bars(converted):
    for path, line in converted.items():
        notes = [s for column in line for s in column if s.pitch]
        longs = sum(s.kind == "note" and s.name == "quadruple_whole" for s in notes)
        assert len(etree.parse(path).findall(".//pitch")) == len(notes) + longs
        assert not uneven_bars(path)


def test_musicxml_passes_the_schema(converted, shared):
    assert not schema_errors(converted, shared)


def test_musescore_opens_the_musicxml(converted):
    assert not musescore_errors(list(converted)[:20])
