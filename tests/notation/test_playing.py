import random
from fractions import Fraction

import pytest
from written import chords_of, direct, part, score

from notula.notation.harmony import SPELLINGS, chord_tones, parse_harmony
from notula.notation.heads import Slash
from notula.notation.marks import Arpeggio, Articulation, Fermata, Tremolo
from notula.notation.music import EndingStop
from notula.notation.playing.order import playing_order
from notula.notation.playing.performance import perform
from notula.notation.playing.ticks import QUARTER
from notula.notation.signs import ChordSymbol, Coda, Dynamic, HairpinStart, HairpinStop, Metronome, Segno, Words

BARLINES = {":|": "repeat_end", "||": "double_barline"}


def form(text):
    """Bars between semicolons, each with its signs: `new` starts a piece, `[1,2` an ending, and `]` ends it."""
    bars = [bar.split() for bar in text.split(";")]
    music, passes = score("|".join(["C4/1"] * len(bars))), ()
    for bar, signs in zip(music.bars, bars, strict=True):
        for sign in signs:
            if sign in BARLINES:
                bar.barline = BARLINES[sign]
            elif sign == "|:":
                bar.repeat_start = True
            elif sign == "new":
                bar.movement = ""
            elif sign[0] == "x":
                bar.repeat_times = int(sign[1:])
            elif sign[0] == "[":
                bar.ending_start = passes = tuple(map(int, sign[1:].split(",")))
            elif sign == "]":
                bar.ending_stop = EndingStop(passes, hooked=True)
            else:
                direct(music, bar.number, {"$": Segno(), "@": Coda()}.get(sign) or Words(sign.replace("_", " ")))
    return music


@pytest.mark.parametrize(
    ("signs", "order"),
    [
        (";:|;", "12123"),
        (";|:;:|;;:|", "123234545"),
        ("|: x3 :|;", "1112"),
        (";[1 ] :|;[2 ];", "12134"),
        (";[1,2 ] :|;[3 ]", "121213"),
        (";[1 ] :|;[2 ] :|;[3 ]", "121314"),
        (";[1 ];:|;[2 ]", "12314"),  # a bracket that was read too short
        (";[2 ];;:|", "12341234"),  # a boxed number that was taken for an ending
        (";Fine ||;;D.C._al_Fine", "123412"),
        (";;|| ;Fine;;D.C._al_Fine", "123456123"),  # the word begins behind its barline
        (";Fine ||;;D.C._al_Fine;", "1234512"),  # and these a bar before theirs
        (";[1 ] :|;[2 ] Fine ||;D.C._al_Fine", "1213413"),
        (":| Fine;D.C._con_rep.", "11211"),
        (";$;To_Coda ||;D.S._al_Coda ||;@;", "12342356"),
        (";||;@;;D.C._al_Coda ||;@;", "123451267"),
        (";;D.S.", "123"),  # its segno was not read
        (";Fine ||;;D.C._al_Fine;new;", "12341256"),
        (";;new;:|;", "1234345"),
        (";;new;Fine ||;;D.C._al_Fine", "12345634"),
        ("$;;new;$;;D.S.", "123456456"),
        (";:|;new Trio;D.C.", "12123412"),
        (";Fine;new;D.C._al_Fine", "123412"),
    ],
)
def test_the_order_of_bars(signs, order):
    assert "".join(str(index + 1) for index in playing_order(form(signs))) == order


def test_no_signs_however_misread_lose_a_bar_or_replay_without_end():
    rng = random.Random(0)
    signs = [":|", ":|", "|:", "||", "[1", "[2", "[1,2", "]", "]", "$", "@", "Fine", "D.C.", "D.S.", "To_Coda", "new"]
    for _ in range(300):
        order = playing_order(form(";".join(" ".join(rng.sample(signs, rng.randrange(3))) for _ in range(10))))
        assert set(order) == set(range(10)) and len(order) < 150


def heard(music, track=0):
    return [(n.start / QUARTER, n.stop / QUARTER, n.key) for n in perform(music).tracks[track].notes]


def test_a_tie_holds_only_into_the_note_that_follows_it():
    music = score("C4~/1|C4/1|D4/1")
    music.bars[1].barline, music.bars[1].ending_start, music.bars[2].ending_start = "repeat_end", (1,), (2,)
    assert heard(music) == [(0, 8, 60), (8, 12, 60), (12, 16, 62)]


def test_tremolos_arpeggios_and_staccato():
    music = score("C4 D4/8 E4/8 C4+G4 F4")
    single, first, second, spread, short = chords_of(music.parts[0])
    single.tremolo, first.tremolo, second.tremolo = Tremolo("single", 1), Tremolo("start", 2), Tremolo("stop", 2)
    first.value = second.value = "quarter"
    spread.marks, short.marks = (Arpeggio(),), (Articulation("staccato"),)
    assert heard(music) == [
        *[(0, 0.5, 60), (0.5, 1, 60), (1, 1.25, 62), (1.25, 1.5, 64), (1.5, 1.75, 62), (1.75, 2, 64)],
        *[(2, 3, 60), (2.0625, 3, 67), (3, 3.5, 65)],
    ]


def test_grace_notes_come_before_the_beat_unless_it_is_the_first():
    music = score("D4 C4/1|F4 E4/1")
    for measure in music.parts[0].measures:
        grace, main = measure.chords
        grace.grace, grace.duration, main.onset = True, Fraction(0), Fraction(0)
    assert heard(music) == [(0, 0.125, 62), (0.125, 4, 60), (3.875, 4, 65), (4, 8, 64)]


def tempos(music):
    return [(tick / QUARTER, round(tempo)) for tick, tempo in perform(music).tempos]


def test_a_jump_takes_up_the_tempo_of_its_goal_and_a_new_piece_starts_afresh():
    music = form("Allegro Fine ||;Adagio D.C._al_Fine;new")
    direct(music, 1, Metronome("half", 0, 50), onset=2)
    assert tempos(music) == [(0, 100), (4, 66), (8, 100), (12, 120)]


def test_slowing_down_and_fermatas():
    music = score("C4/1|C4/2 D4/2|C4/1", "C3/1|C3/1|C3/1")
    direct(music, 1, Words("rit."), onset=2)
    direct(music, 2, Words("a tempo"))
    chords_of(music.parts[0])[2].marks = chords_of(music.parts[1])[1].marks = (Fermata(),)
    assert tempos(music) == [(0, 120), (2, 105), (3, 90), (4, 120), (6, 60), (8, 120)]


def test_dynamics_and_hairpins():
    music = score("C4 C4 C4 C4|C4 C4 C4 C4")
    for bar, onset, sign in [
        *[(1, 0, HairpinStart("crescendo")), (1, 0, Dynamic("p")), (1, 4, HairpinStop())],
        *[(2, 0, Dynamic("f")), (2, 2, Dynamic("fp"))],
    ]:
        direct(music, bar, sign, onset)
    assert [note.velocity for note in perform(music).tracks[0].notes] == [52, 63, 74, 85, 96, 96, 108, 52]


def test_chord_symbols_accompany_a_tune_at_sounding_pitch():
    music = score(part("D5/1|B4/2 B4/2", transposition=(-1, -2)))
    direct(music, 1, ChordSymbol.parse("D7/F#"))
    for chord in music.parts[0].measures[1].chords:
        chord.heads[0].sound = Slash()
    assert heard(music) == [(0, 4, 72)]
    assert heard(music, 1) == [(*span, key) for span in ((0, 4), (4, 6), (6, 8)) for key in (40, 52, 55, 58, 60)]
    assert len(perform(music, chords=False).tracks) == 1


@pytest.mark.parametrize("staves", [("C5/1", "C3/1"), ("C4+E4+G4/1",)])
def test_chord_symbols_are_silent_over_a_written_accompaniment(staves):
    music = score(part(*staves))
    direct(music, 1, ChordSymbol.parse("C"))
    assert len(perform(music).tracks) == 1


def test_the_tones_of_chords():
    assert all(0 in chord_tones(parse_harmony("C" + spelling)) for spelling in SPELLINGS)
    tones = [sorted(chord_tones(parse_harmony(text))) for text in ("Bdim7", "G7sus", "C7b9", "Am7b5")]
    assert tones == [[2, 5, 8, 11], [0, 2, 5, 7], [0, 1, 4, 7, 10], [0, 3, 7, 9]]
