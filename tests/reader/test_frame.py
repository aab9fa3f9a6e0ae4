"""Parts, instruments, pieces, keys and metres, from the true symbols of engraved pages."""

from collections import defaultdict
from dataclasses import replace

import pytest
from engraved import PIANO, TUNE, from_symbols, kern, pitches
from records import braced, named, record_of, with_system, without

from notula.notation.formats import musicxml_text
from notula.notation.music import Clef, Metre
from notula.notation.signs import Words
from notula.reader import pipeline
from notula.reader.interpret import doubts
from notula.reader.record import SeenDirection, SeenSyllable, SeenText

BARS = "=1;4e;4b;4e;4b;=2;2e;2b;=3;4e;4b;4e;4b;=4;1e"
LINES = f"{BARS};!!linebreak:original;=5;4e;4b;2e;=6;1b;!!linebreak:original;=7;2e;2b;=8;1e;=="


def ensemble(*staves, bars=2, end="=="):
    """Each staff is its clef, its key signature and a note, from the top."""
    clefs, keys, notes = zip(*reversed(staves), strict=True)
    rows = [["**kern"] * len(staves), [f"*clef{clef}" for clef in clefs], [f"*k[{key}]" for key in keys]]
    rows.append(["*M4/4"] * len(staves))
    for bar in range(1, bars + 1):
        rows += [[f"={bar}"] * len(staves), *[[" ".join(f"4{own}" for own in note.split()) for note in notes]] * 4]
    return kern(*map(",".join, [*rows, [end] * len(staves)]))


def keys(score, part=0):
    return [measure.key for measure in score.parts[part].measures if measure.key is not None]


def unsure(score):
    return [warning.message for warning in score.warnings if warning.kind == "unsure_frame"]


def sounding(score):
    return [part.transposition[1] for part in score.parts]


@pytest.mark.parametrize("dropped", [("key_signs",), ("key_signs", "clefs")])
def test_a_key_that_is_printed_once_holds(dropped):
    page = record_of(kern(LINES, opening="*clefG2;*k[b-e-];*M4/4").replace("e\n", "e-\n").replace("b\n", "b-\n"))
    assert len(page.systems) == 3
    score = pipeline.interpret([without(page, dropped, systems=(1, 2))])
    assert keys(score) == [-2]
    assert set(pitches(score).split()) == {"Eb4", "Bb4"}
    assert not unsure(score)


def test_a_key_that_is_restated_and_then_cancelled_changes():
    music = kern(LINES.replace("=7", "=7||;*k[]"), opening="*clefG2;*k[f#c#];*M4/4")
    assert keys(pipeline.interpret([record_of(music)])) == [2, 0]


def test_a_key_that_changes_for_no_reason_is_warned_of():
    plain, flat = record_of(kern(LINES)), record_of(kern(LINES, opening="*clefG2;*k[b-e-a-];*M4/4"))
    score = pipeline.interpret([replace(plain, systems=[*plain.systems[:2], flat.systems[2]])])
    assert unsure(score) == ["on line 3 of page 1, the key changes with nothing to announce it"]


def test_a_clear_metre_is_not_overruled():
    page = record_of(kern("=1;4c;4d;4e;=2;4c;4d;4e;=3;4c;4d;4e;=4;4c;4d;4e;=5;4c;4d;4e;=6;4c;4d;4e;=="))
    score = pipeline.interpret([page])
    assert {bar.metre for bar in score.bars} == {Metre(4, 4)}
    assert unsure(score) == ["on line 1 of page 1, the metre may be wrong, since many bars do not fit it"]


def test_unmetred_music_is_not_padded():
    phrases = ";".join(f"={bar};{'4g;' * notes}2a" for bar, notes in enumerate((3, 9, 5, 12), 1))
    score = from_symbols(kern(phrases, "==", opening="*clefG2;*k[]"))
    assert [bar.length for bar in score.bars] == [5, 11, 7, 14]
    assert not score.doubtful_bars
    assert unsure(score) == ["on line 1 of page 1, no metre was found, so the music is written without one"]
    text = musicxml_text(score)
    assert (text.count("<senza-misura"), text.count("<time"), text.count("<rest")) == (1, 1, 0)


def test_missed_barlines_do_not_make_music_unmetred():
    bars = ";".join(f"={bar};{'4g;' * notes}2a" for bar, notes in enumerate((2, 6, 10, 14), 1))
    assert from_symbols(kern(bars, "==", opening="*clefG2;*k[]")).doubtful_bars


def test_a_page_without_its_metre_still_gets_one():
    score = from_symbols(TUNE.replace("*M4/4\n", ""))
    assert {bar.metre for bar in score.bars} == {Metre(4, 4)}


def test_a_named_staff_goes_to_its_own_part():
    full = ensemble(("G2", "", "cc"), ("G2", "", "cc"), ("F4", "", "C"), end="=")
    first = named(record_of(full), "Violin I", "Violin II", "Cello")
    second = named(record_of(ensemble(("G2", "", "a"), ("F4", "", "C")), 2), "Vln. Il", "Vc.")
    score = pipeline.interpret([first, second])
    assert {note.part for note in score.notes if note.pitch == "A4"} == {2}
    assert not unsure(score)


def test_a_melisma_stays_with_the_singer():
    def sung(page, every):
        for event in [event for event in page.systems[0].events if event.staff == 0][::every]:
            event.syllables = [SeenSyllable(event.id, event.heads[0].area, 1.0, "la", verse=1)]
        return page

    full = sung(record_of(ensemble(("G2", "", "cc"), ("G2", "", "cc"), ("F4", "", "C"), end="=")), every=1)
    florid = sung(record_of(ensemble(("G2", "", "b"), ("F4", "", "C"), bars=4), 2), every=8)
    assert {note.part for note in pipeline.interpret([full, florid]).notes if note.pitch == "B4"} == {1}


def test_staves_that_could_be_either_part_are_warned_of():
    first = record_of(ensemble(("G2", "", "cc"), ("G2", "", "cc"), ("F4", "", "C"), end="="))
    second = record_of(ensemble(("G2", "", "cc"), ("F4", "", "C")), 2)
    (message,) = unsure(pipeline.interpret([first, second]))
    assert message.startswith("on line 1 of page 2, some parts rest")


def test_a_key_may_be_announced_for_a_staff_that_then_rests():
    first = named(record_of(ensemble(("G2", "b-", "cc"), ("F4", "b-", "C"), end="=")), "Flute", "Cello")
    opening, *_, closing = first.systems[0].bars
    assert not closing.events
    closing.key_signs += opening.key_signs
    score = pipeline.interpret([first, named(record_of(ensemble(("F4", "b-", "C")), 2), "Vc.")])
    assert keys(score, 0) == keys(score, 1) == [-1]


def test_a_staff_without_a_name_goes_by_its_range():
    first = record_of(ensemble(("G2", "", "gg"), ("G2", "", "e"), ("F4", "", "C"), end="="))
    second = record_of(ensemble(("G2", "", "d"), ("F4", "", "C")), 2)
    assert {note.part for note in pipeline.interpret([first, second]).notes if note.pitch == "D4"} == {2}


def test_no_system_need_show_every_part():
    first = named(record_of(ensemble(("G2", "", "cc"), ("F4", "", "C"), end="=")), "Flute", "Cello")
    second = named(record_of(ensemble(("G2", "f#c#", "a"), ("F4", "", "C")), 2), "Clarinet", "Cello")
    score = pipeline.interpret([first, second])
    assert [part.name for part in score.parts] == ["Flute", "Clarinet", "Cello"]
    assert sounding(score) == [0, -2, 0]


def test_a_score_and_its_parts_each_keep_their_instrument():
    full = named(record_of(ensemble(("G2", "b-", "cc"), ("G2", "b-", "a"))), "Flute", "Clarinet in Bb")
    clarinet = named(record_of(ensemble(("G2", "f#", "b")), 2), "Clarinet in Bb")
    horn = named(record_of(ensemble(("G2", "", "g")), 3), "Horn in F")
    pieces = pipeline.interpret([full, clarinet, horn]).movements
    assert [[part.name for part in piece.parts] for piece in pieces[1:]] == [["Clarinet in Bb"], ["Horn in F"]]
    assert list(map(sounding, pieces)) == [[0, 0], [-2], [-7]]


@pytest.mark.parametrize(
    ("name", "signature", "semitones", "warned"),
    [
        ("Clarinet", "f#", -2, False),
        ("Clarinet", "b-e-a-d-", -3, False),  # so it is in A
        ("Clarinet in Bb", "b-", 0, False),  # a score in C
        ("E Clarinet", "f#c#", 3, False),  # its flat was not read
        ("Horn in F", "", -7, False),
        ("Alto Sax", "f#", -9, True),
    ],
)
def test_a_transposition_is_checked_against_the_keys(name, signature, semitones, warned):
    page = record_of(ensemble(("G2", "b-", "cc"), ("G2", signature, "cc"), ("F4", "b-", "F")))
    score = pipeline.interpret([named(page, "Flute", name, "Bassoon")])
    assert sounding(score) == [0, semitones, 0]
    assert bool(unsure(score)) == warned


@pytest.mark.parametrize(("note", "midi"), [("cc", 60), ("c", 60)])
def test_a_tenor_in_the_treble_clef_sounds_within_his_range(note, midi):
    score = pipeline.interpret([named(record_of(ensemble(("G2", "", note))), "Tenor")])
    assert score.notes[0].midi == midi
    assert score.parts[0].measures[0].clefs[0].clef.octave == 0  # as it is printed


def test_a_voice_far_out_of_its_range_is_warned_of():
    score = pipeline.interpret([named(record_of(ensemble(("F4", "", "C"), bars=4)), "Soprano")])
    assert unsure(score) == ["Soprano lies too low, so its clef or name may be misread"]


def test_a_hymn_on_two_staves_is_a_choir():
    page = record_of(ensemble(("G2", "", "e g"), ("F4", "", "C G")))
    assert [part.program for part in pipeline.interpret([braced(page, 1, 0)]).parts] == [1]
    score = pipeline.interpret([braced(page, 0, 0)])
    assert [part.program for part in score.parts] == [53, 53]


def test_a_brace_over_string_players_makes_no_piano():
    page = record_of(kern(PIANO, "*M4/4,*M4/4;=1,=1;2C,2c;2D,2d;=2,=2;1C,1c;==,=="))
    assert [part.staves for part in pipeline.interpret([page]).parts] == [2]
    assert [part.staves for part in pipeline.interpret([named(page, "Violins", "Violins")]).parts] == [1, 1]


def test_a_named_piano_needs_no_brace():
    page = braced(record_of(ensemble(("G2", "", "cc"), ("G2", "", "c"), ("F4", "", "C"))), 0, 0, 0)
    assert [part.staves for part in pipeline.interpret([named(page, "Flute", "Piano", "Piano")]).parts] == [1, 2]


def test_an_organ_has_its_pedals():
    page = record_of(ensemble(("G2", "", "cc"), ("F4", "", "C"), ("F4", "", "CC")))
    score = pipeline.interpret([braced(page, 1, 0, 0)])
    assert [(part.staves, part.program) for part in score.parts] == [(3, 20)]


def test_a_refrain_is_no_new_piece():
    verse, refrain = record_of(kern(BARS, "==")), record_of(kern(BARS, "=="), 2)
    assert len(pipeline.interpret([verse, refrain]).pieces) == 2
    bar = refrain.systems[0].bars[0]
    bar.directions.append(SeenDirection(refrain.next_id, bar.area, 1.0, Words("Refrain"), 0, bar.left, True))
    assert len(pipeline.interpret([verse, refrain]).pieces) == 1


def test_a_line_without_a_clef_keeps_its_piece_and_key_at_a_new_metre():
    first = record_of(kern(BARS, "==", opening="*clefG2;*k[b-e-];*M4/4"))
    second = without(record_of(kern(BARS, "=="), 2), ("clefs", "key_signs"), [0])
    score = pipeline.interpret([first, second])
    assert len(score.pieces) == 1
    assert keys(score) == [-2]


def test_a_piece_goes_by_its_number():
    second = record_of(kern(BARS, "=="), 2)
    number = SeenText(second.next_id, second.systems[0].bars[0].area, 1.0, "22.")
    score = pipeline.interpret([record_of(kern(BARS, "=:|!")), with_system(second, 0, piece_number=number)])
    assert score.movements[1].title == "22."


@pytest.mark.parametrize(("numbers", "warned"), [((5, 7), False), ((9, 11), True), ((1, 7), False), ((5, 8), True)])
def test_printed_bar_numbers_check_the_count(numbers, warned):
    page = record_of(kern(LINES.replace("==", "!!linebreak:original;=9;1e;==")))
    for line, number in enumerate((*numbers, numbers[1] + 2), 1):
        page = with_system(page, line, bar_number=number)
    assert any("printed bar numbers" in message for message in unsure(pipeline.interpret([page]))) == warned


def test_in_handwriting_a_change_of_clef_needs_another_to_bear_it_out():
    page = record_of(kern("=1;4C;4D;4E;4F;=2;2C;*clefG2;2g;=3;1g;==", opening="*clefF4;*k[];*M4/4"))

    def clefs(score):
        return [change.clef for measure in score.parts[0].measures for change in measure.clefs]

    assert clefs(pipeline.interpret([page])) == [Clef("F", 4), Clef("G", 2)]
    score = pipeline.interpret([replace(page, handwritten=True)])
    assert clefs(score) == [Clef("F", 4)]
    assert unsure(score) == ["on line 1 of page 1, what looks like a clef is not followed"]


def test_a_flag_names_its_staff_and_its_cause():
    page = named(record_of(ensemble(*[("G2", "", "cc")] * 4)), "Flute", "Oboe", "Violin", "Viola")
    for event in page.systems[0].bars[0].events:
        if event.staff == 1:
            event.heads[0].risk = 0.4
    (bar,) = pipeline.interpret([page]).doubtful_bars
    assert (bar.doubts, bar.doubtful_staves) == (["staff 2 (Oboe): a note's pitch or accidental is unclear"], (2,))


def test_slight_doubts_on_many_staves_flag_nothing(monkeypatch):
    weights = defaultdict(float, bias=-8, pitch=1.2, threshold=0.85)  # not those that are refitted for each model
    monkeypatch.setattr(doubts, "_weights", lambda bar: weights)
    page = record_of(ensemble(*[("G2", "", "cc")] * 8))
    for event in page.systems[0].events:
        event.heads[0].risk = 0.04
    score = pipeline.interpret([page])
    assert score.bars[0].probability < 0.85
    assert not score.doubtful_bars
