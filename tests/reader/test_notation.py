"""The stages after detection, given true symbols."""

from fractions import Fraction

import numpy as np
import pytest
from engraved import PIANO, TUNE, from_symbols, kern, pitches, sheets, timed

from notula.notation.marks import Articulation, Fermata, Ornament, SlurEnd
from notula.notation.music import Clef, Metre
from notula.notation.signs import Dynamic, HairpinStart, HairpinStop
from notula.training.truth import read_outputs, true_output


def chords(score, part=0):
    return [chord for measure in score.parts[part].measures for chord in measure.chords]


def notes(text):
    return sorted(text.split())


def without(music, unwanted):
    """Read a page on which the detector missed some symbols."""
    pages = [true_output(sheet) for sheet in sheets(music)]
    for output in pages:
        missed = unwanted(output.symbols)
        output.symbols = [d for d in output.symbols if d not in missed]
    return read_outputs(pages)


def test_values_from_whole_to_64th_with_dots():
    score = from_symbols(kern("=1;1c;=2;2d;4e;8fL;16g;32a;64b;64ccJ;=3;2..d;8e;=4;4.f;8r;2g;=="))
    assert " ".join(str(note.duration) for note in score.notes) == "4 2 1 1/2 1/4 1/8 1/16 1/16 7/2 1/2 3/2 2"
    assert not score.doubtful_bars


def test_accidentals_carry_through_the_bar_and_over_ties_only():
    score = from_symbols(kern("=1;4f;4f;4b-;[4b-;=2;4b-];4b;4f#;4c##;==", opening="*clefG2;*k[f#];*M4/4"))
    assert pitches(score) == "F4 F4 Bb4 Bb4 Bb4 B4 F#4 C##4"
    assert [note.tied for note in score.notes] == [False, False, False, True, False, False, False, False]


@pytest.mark.parametrize(
    ("name", "clef", "token", "pitch"),
    [
        ("G2", Clef("G", 2), "b", "B4"),
        ("Gv2", Clef("G", 2, -1), "B", "B3"),
        ("F4", Clef("F", 4), "GG", "G2"),
        ("C3", Clef("C", 3), "d", "D4"),
        ("C4", Clef("C", 4), "F", "F3"),
        ("C1", Clef("C", 1), "e", "E4"),
    ],
)
def test_clefs(name, clef, token, pitch):
    score = from_symbols(kern(f"=1;2{token};2{token};=2;1{token};==", opening=f"*clef{name};*M4/4"))
    assert score.parts[0].measures[0].clefs[0].clef == clef
    assert set(pitches(score).split()) == {pitch}


def test_clef_key_and_metre_change():
    score = from_symbols(kern("=1;2g;*clefF4;2F;=2||;*k[b-e-];*M6/8;4.BB-;4.E-;=3;2.D;=="))
    assert pitches(score) == "G4 F3 Bb2 Eb3 D3"
    assert [bar.metre for bar in score.bars] == [Metre(4, 4), Metre(6, 8), Metre(6, 8)]
    assert [measure.key for measure in score.parts[0].measures] == [0, -2, None]
    assert score.parts[0].measures[0].clefs[1].onset == 2


def test_chords_voices_and_a_shared_head():
    music = kern("=1;*^;4cc 4dd,2e;4ee,.;8gL,2g;8aJ,.;4b,.;*v,*v;=2;1c 1e 1g;==")
    expected = "C5@0+1 D5@0+1 E4@0+2 E5@1+1 G4@2+1/2 G4@2+2 A4@5/2+1/2 B4@3+1 C4@4+4 E4@4+4 G4@4+4"
    score = from_symbols(music)
    assert timed(score) == notes(expected)
    assert {note.voice for note in score.notes if note.duration == 2} == {2}


def test_a_beam_across_staves_is_one_voice():
    music = kern(PIANO, "*M2/4,*M2/4;=1,=1;8CL,2ee;8G,.;8c>,.;8e>J,.;=2,=2;2C,2cc;==,==")
    score = from_symbols(music + "!!!RDF**kern: > = above\n")
    run = [note for note in score.notes if note.duration == Fraction(1, 2)]
    assert [(note.staff, str(note.onset)) for note in run] == [(2, "0"), (2, "1/2"), (1, "1"), (1, "3/2")]
    assert len({note.voice for note in run}) == 1
    assert [part.staves for part in score.parts] == [2]


@pytest.mark.parametrize(("token", "count"), [("12", 3), ("20", 5), ("24", 6), ("28", 7), ("44", 11)])
def test_marked_tuplets(token, count):
    run = ";".join(f"{token}g{'L' * (i == 0)}{'J' * (i == count - 1)}" for i in range(count))
    score = from_symbols(kern(f"=1;4c;{run};2e;=2;1c;=="))
    assert [note.duration for note in score.notes[1:-2]] == [Fraction(1, count)] * count
    assert any(edge.relation == "tuplet" for edge in score.graph.edges)


def test_unmarked_triplets_against_plain_eighths():
    bar = "12CL,8eL;12E,.;.,8fJ;12GJ,.;12CL,4g;12E,.;12GJ,."
    score = from_symbols(kern(PIANO, f"*M2/4,*M2/4;*Xtuplet,*;=1,=1;{bar};=2,=2;{bar};==,=="))
    assert {note.duration for note in score.notes if note.staff == 2} == {Fraction(1, 3)}
    assert [str(note.onset) for note in score.notes if note.staff == 1] == ["0", "1/2", "1", "2", "5/2", "3"]


def test_beams_of_alternating_hands_interleave():
    bar = ";".join(["16CL,16ryy;16ryy,16gL;16EJ,16ryy;16ryy,16bJ"] * 2)
    score = from_symbols(kern(PIANO, f"*M2/4,*M2/4;=1,=1;{bar};=2,=2;{bar};==,=="))
    assert [note.onset for note in score.notes] == [Fraction(i, 4) for i in range(16)]


def test_grace_notes_take_no_time():
    score = from_symbols(kern("=1;8qd;2c;16qqeL;16qqfJ;2g;=2;1c;=="))
    assert timed(score) == notes("D4@0+0 C4@0+2 E4@2+0 F4@2+0 G4@2+2 C4@4+4")


def test_small_heads_throughout_are_not_grace_notes():
    output = true_output(sheets(TUNE)[0])
    for head in (d for d in output.symbols if d.kind == "head"):
        head.spread("size")[:] = 0.1, 0.9, 0
    assert timed(read_outputs([output])) == timed(from_symbols(TUNE))


def test_pickup_repeats_and_endings():
    score = from_symbols(kern("4g;=1!|:;*>A;1c;=2;*>A1;1d;=3:|!;*>A2;1e;=="))
    assert [(bar.number, bar.length) for bar in score.bars] == [(0, 1), (1, 4), (2, 4), (3, 4)]
    assert score.bars[1].repeat_start
    assert score.bars[2].barline == "repeat_end"
    assert [bar.ending_start for bar in score.bars] == [(), (), (1,), (2,)]
    assert not score.doubtful_bars


def test_multi_bar_rest_is_counted_out():
    mei = """<mei xmlns="http://www.music-encoding.org/ns/mei"><music><body><mdiv><score>
    <scoreDef meter.count="3" meter.unit="4"><staffGrp><staffDef n="1" lines="5" clef.shape="G" clef.line="2"/>
    </staffGrp></scoreDef><section><measure><staff n="1"><layer><multiRest num="12"/></layer></staff></measure>
    <measure><staff n="1"><layer><note pname="g" oct="4" dur="2" dots="1"/></layer></staff></measure>
    </section></score></mdiv></body></music></mei>"""
    score = from_symbols(mei)
    assert timed(score) == ["G4@36+3"]
    assert (score.bars[0].rest_bars, score.bars[-1].number) == (12, 13)


@pytest.mark.parametrize(
    ("metre", "bar"), [(Metre(3, 4), "4c;8dL;8eJ;4f"), (Metre(6, 8), "8cL;8d;8eJ;4.f"), (Metre(2, 4), "4c;4d")]
)
def test_a_metre_that_is_not_printed_is_worked_out(metre, bar):
    score = from_symbols(kern(*(f"={n};{bar}" for n in range(1, 5)), "==", opening="*clefG2"))
    assert {bar.metre for bar in score.bars} == {metre}


def test_a_bar_that_does_not_add_up_is_flagged_and_leaves_the_next_alone():
    whole = from_symbols(TUNE)
    score = without(TUNE, lambda found: [min((d for d in found if d.kind == "rest"), key=lambda d: d.y)])
    assert [bar.number for bar in score.doubtful_bars] == [4]
    assert [n[:4] for n in score.notes if n.bar != 4] == [n[:4] for n in whole.notes if n.bar != 4]


def test_a_bar_broken_over_two_lines_is_whole():
    music = kern("=1;4c;4d;4e;4f;=2;1g;=3;2.a;!!LO:LB:g=z;=;4g;=4;4f;4e;4d;4c;=5;1c;==")
    score = from_symbols(music, breaks="encoded")
    assert [(bar.number, bar.length) for bar in score.bars] == [(1, 4), (2, 4), (3, 3), (3, 1), (4, 4), (5, 4)]
    assert not score.doubtful_bars


def test_one_missed_key_signature_or_clef_spoils_nothing():
    music = kern(*(f"={n};4F#;4C#;4D;4E" for n in range(1, 25)), "==", opening="*clefF4;*k[f#c#];*M4/4")

    def second_line(found):
        top = sorted(d.y for d in found if d.kind == "staff_start")[1]
        return [d for d in found if d.kind == "key_sharp" and abs(d.y - top) < 3][1:] + [
            d for d in found if d.kind == "clef_f" and d.y > top + 4
        ]

    assert pitches(without(music, second_line)) == " ".join(["F#3 C#3 D3 E3"] * 24)


def test_parts_keep_their_identity_where_a_resting_staff_is_left_out():
    voice_and_piano = "**kern,**kern,**kern;*part2,*part2,*part1;*staff3,*staff2,*staff1;*clefF4,*clefG2,*clefG2;"
    full = kern(voice_and_piano, "*M4/4,*M4/4,*M4/4;=1,=1,=1;1C,1e,1cc;=2,=2,=2;1D,1f,1dd;=,=,=")
    full += "!!!system-decoration: s1{(s2,s3)}\n"
    alone = kern(PIANO, "=3,=3;1E,1g;=4,=4;1F,1a;=,=")
    score = read_outputs([true_output(sheets(music)[0]) for music in (alone, full, alone)])
    assert [part.staves for part in score.parts] == [1, 2]
    assert [(n.pitch, n.bar) for n in score.notes if n.part == 1] == [("C5", 3), ("D5", 4)]
    assert [bar.opens for bar in score.bars] == ["page", None] * 3


def test_octave_lines_change_the_pitch():
    score = from_symbols(kern("=1;4cc;*8va;4ddd;4eee;4fff;*X8va;=2;1gg;=="))
    assert pitches(score) == "C5 D6 E6 F6 G5"


def test_marks_slurs_dynamics_and_hairpins():
    music = kern("**kern,**dynam;*clefG2,*;*M4/4,*;=1,=1;(4c,p;4d,<;4e),.;4f',[;=2,=2;2gT,ff;2a^FERMATA,.;==,==")
    score = from_symbols(music)
    found = chords(score)
    assert [chord.slurs for chord in found[:3]] == [(SlurEnd("start", 1),), (), (SlurEnd("stop", 1),)]
    assert [set(chord.marks) for chord in found[3:]] == [
        {Articulation("staccato")},
        {Ornament("trill")},
        {Articulation("accent"), Fermata()},
    ]
    signs = [d.sign for measure in score.parts[0].measures for d in measure.directions]
    assert signs == [Dynamic("p"), HairpinStart("crescendo"), HairpinStop(), Dynamic("ff")]


def test_a_slur_goes_on_over_the_end_of_a_line():
    music = kern("=1;4e;4g;4f;4a;=2;4b;4g;(4e;4f;!!LO:LB:g=z;=3;4g;4a);4e;4f;=4;1g;==")
    found = chords(from_symbols(music, breaks="encoded"))
    assert [(i, end.side) for i, chord in enumerate(found) for end in chord.slurs] == [(6, "start"), (9, "stop")]


def test_tremolos():
    score = from_symbols(kern("*tremolo;=1;8cL;8c;8c;8cJ;16eL;16g;16e;16g;16e;16g;16e;16gJ;=2;1c;=="))
    assert [chord.tremolo and chord.tremolo.role for chord in chords(score)] == ["single", "start", "stop", None]
    assert timed(score) == notes("C4@0+2 E4@2+1 G4@3+1 C4@4+4")


def test_a_book_is_divided_where_the_print_divides_it():
    second = kern("=1;4.c;8d;=2;2e;==", opening="*clefF4;*k[b-];*M2/4")
    score = read_outputs([true_output(sheets(music)[0]) for music in (TUNE, second)])
    first, last = score.movements
    assert [len(first.bars), len(last.bars)] == [13, 2]
    assert [bar.number for bar in last.bars] == [1, 2]
    assert (pitches(last), last.parts[0].measures[0].key) == ("C4 D4 E4", -1)


@pytest.mark.parametrize("seed", range(6))
def test_random_two_part_rhythms_come_back_exactly(seed):
    rng = np.random.default_rng(seed)
    beats = [["4"], ["8L", "8J"], ["8.L", "16Jk"], ["16L", "16", "8J"], ["12L", "12", "12J"], ["8r", "8"]]
    rows, expected = {}, []
    for staff, names in ((0, {"C": "C3", "E": "E3", "G": "G3"}), (1, {"g": "G4", "b": "B4", "dd": "D5"})):
        now = Fraction(0)
        for token in (token for _ in range(12) for token in beats[rng.integers(len(beats))]):
            value, name = token.rstrip("LJkr"), rng.choice(list(names))
            length = Fraction(4, int(value.rstrip("."))) * (Fraction(3, 2) if "." in value else 1)
            rows.setdefault(now, [".", "."])[staff] = token if "r" in token else value + name + token[len(value) :]
            expected += [] if "r" in token else [f"{names[name]}@{now}+{length}"]
            now += length
    lines = [f"={t // 3 + 1},={t // 3 + 1};" * (t % 3 == 0) + ",".join(rows[t]) for t in sorted(rows)]
    assert timed(from_symbols(kern(PIANO, "*M3/4,*M3/4", *lines, "==,=="))) == sorted(expected)


def test_a_long_curve_is_followed_though_its_start_takes_it_for_a_short_one():
    output = true_output(sheets(kern("=1;(4c;4e;4g;4e;=2;4d;4f;4a;4g);=3;[1cc;=4;1cc];=="), spacingLinear=0.5)[0])
    for start in (symbol for symbol in output.symbols if symbol.kind == "curve_start"):
        start.places[start.legend.vectors["other_end"]] = [start.x + 3, start.y]
    first, *others = chords(read_outputs([output]))
    assert [bool(chord.slurs) for chord in (first, *others[:7])] == [True, *[False] * 6, True]


def test_a_slur_that_stops_between_a_grace_note_and_its_note_ends_on_the_note():
    output = true_output(sheets(kern("=1;(2cc;8qee;2dd);=="))[0])
    _, grace, note = (symbol for symbol in output.symbols if symbol.kind == "head")
    (end,) = (symbol for symbol in output.symbols if symbol.kind == "curve_end")
    end.x, end.y = 0.6 * grace.x + 0.4 * note.x, grace.y - 1
    assert [bool(chord.slurs) for chord in chords(read_outputs([output]))] == [True, False, True]
