"""Repeat signs, drums, cue notes, octave lines that go on, and pedal marks."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from engraved import PIANO, from_symbols, kern, page, pitches, sheets, timed
from mei import LINES, NOTES, SLASH, mei

import notula
from notula.notation.playing.notes import _strokes
from notula.notation.signs import Dynamic, Pedal
from notula.notation.vocabulary import SPACE
from notula.reader import pipeline
from notula.reader.recognise.detections import CELL
from notula.reader.recognise.lettered_heads import with_filling_measured
from notula.training.compare import as_xml
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.synthesis.extras.editor import PageEditor
from notula.training.synthesis.extras.heads import lettered_heads
from notula.training.truth import read_outputs, recognised, true_output

PERCUSSION = 'clef.shape="perc"'


def notes(*names, dur=4, more=""):
    return "".join(f'<note pname="{name[0]}" oct="{name[1]}" dur="{dur}" {more}/>' for name in names)


def as_kind(symbol, kind, **changes):
    """A copy that the detector takes for something else."""
    other = replace(symbol, kind=kind, chances=symbol.chances.copy(), **changes)
    other.spread("kind")[:] = [label == kind for label in other.legend.labels["kind"]]
    return other


@pytest.mark.parametrize(
    ("metre", "pattern", "slashes"),
    [
        ((4, 4), notes("c5", "d5", dur=8), 3),
        ((4, 4), notes("c5", "d5", "e5", "g5", dur=8), 1),
        ((9, 8), notes("c5", "d5", "e5", dur=8), 2),
    ],
)
def test_a_slash_after_notes_plays_them_again(metre, pattern, slashes):
    beamed = f"<beam>{pattern}</beam>"
    score = from_symbols(mei([beamed + SLASH * slashes] * 2, metre=metre), **LINES)
    assert timed(score) == timed(from_symbols(mei([beamed * (slashes + 1)] * 2, metre=metre), **LINES))
    assert not score.doubtful_bars


def test_a_two_bar_repeat_plays_both_bars_again():
    output = true_output(sheets(mei([NOTES, notes("g4", "a4", "b4", "g4"), "<mSpace/>", "<mSpace/>", NOTES]))[0])
    middle = [symbol for symbol in output.symbols if symbol.kind == "barline"][2]
    output.symbols.insert(output.symbols.index(middle), as_kind(middle, "two_bar_repeat"))
    score = read_outputs([output])
    assert pitches(score) == "C5 D5 E5 F5 G4 A4 B4 G4 " * 2 + "C5 D5 E5 F5"
    assert not score.doubtful_bars
    assert [symbol.kind for symbol in score.graph.symbols].count("two_bar_repeat") == 1


def drums(score):
    return [head.sound.name for m in score.parts[0].measures for chord in m.chords for head in chord.heads]


@pytest.mark.parametrize(("hi_hat", "other", "name"), [("g5", "a5", "Crash cymbal"), ("e5", "g5", "Crash cymbal")])
def test_each_drum_has_its_sound_wherever_the_hi_hat_is_written(hi_hat, other, name):
    crosses = notes(hi_hat, hi_hat, hi_hat, other, more='head.shape="x"')
    score = from_symbols(mei([crosses, notes("f4", "c5", "e5", "a4")], clef=PERCUSSION))
    assert drums(score) == [*["Closed hi-hat"] * 3, name, "Bass drum", "Snare", "High-mid tom", "High floor tom"]


def test_a_round_head_among_the_hi_hats_crosses_is_a_cross_in_a_circle():
    crosses = notes("g5", "g5", "g5", more='head.shape="x"') + notes("g5")
    score = from_symbols(mei([crosses, notes("f4", "c5", "e5", "a4")], clef=PERCUSSION))
    assert drums(score)[:4] == [*["Closed hi-hat"] * 3, "Open hi-hat"]


def test_no_drum_is_drawn_on_two_lines():
    names = [f"{letter}{octave}" for octave in (4, 5) for letter in "cdefgab"][:12]
    bars = [notes(*names[i : i + 4], more=shape) for shape in ("", 'head.shape="x"') for i in (0, 4, 8)]
    xml = as_xml(from_symbols(mei(bars, clef=PERCUSSION)))
    places = {}
    for note in xml.xpath("//note[unpitched]"):
        places.setdefault(note.find("instrument").get("id"), set()).add("".join(note.find("unpitched").itertext()))
    assert len(places) > 15 and all(len(own) == 1 for own in places.values())


def test_a_page_of_nothing_but_one_line_staves():
    bar = notes("e4", "e4") + '<rest dur="4"/>' + notes("e4")
    music = mei([bar] * 4, clef=PERCUSSION, staff_lines=1).replace('pname="e" oct="4"', 'loc="0"')
    score = notula.read(np.pad(page(music, space=20, **LINES), ((0, 2000), (0, 0)), constant_values=255))
    assert (len(score.bars), score.parts[0].lines, drums(score)) == (4, 1, ["Snare"] * 12)


def test_small_notes_over_a_rest_are_a_cue_and_are_not_played():
    cue = '<mRest loc="-2"/></layer><layer n="2">' + notes("g5", "a5", "g5", "f5", more='cue="true" stem.dir="up"')
    score = from_symbols(mei([NOTES, cue, notes("c5", "d5", "e5", "f5", more='cue="true"'), NOTES]))
    assert [len(measure.xpath("note[cue]")) for measure in as_xml(score).iter("measure")] == [0, 4, 0, 0]
    assert [len(list(_strokes(measure.chords))) for measure in score.parts[0].measures] == [4, 0, 4, 4]


@pytest.mark.parametrize("line", ["octave", "ending"], ids=["dashed", "solid"])
@pytest.mark.parametrize("reaches_the_margin", [True, False])
def test_an_octave_line_goes_on_without_a_new_sign_only_from_one_that_met_the_margin(reaches_the_margin, line):
    output = true_output(sheets(mei([NOTES] * 2, [NOTES] * 2), **LINES, spacingSystem=20)[0])
    heads = sorted((symbol for symbol in output.symbols if symbol.kind == "head"), key=lambda s: (s.y > 14, s.x))
    first, second = heads[:8], heads[8:]
    assert min(head.y for head in second) > max(head.y for head in first) + 6

    def dashes(y, left, right, name="octave"):
        output.maps[name][int(y / CELL), int(left / CELL) : int(right / CELL)] = 5

    sign = as_kind(first[4], "octave_8", y=first[4].y - 4.5, places=[[x, y - 4.5] for x, y in first[4].places])
    output.symbols.insert(output.symbols.index(first[4]), sign)
    dashes(sign.y, sign.x, 1e4 if reaches_the_margin else first[5].x + 1, line)
    dashes(second[0].y - 4.5, second[0].x - 3, second[1].x + 1)
    octaves = "".join(note.pitch[-1] for note in read_outputs([output]).notes)
    assert octaves == ("5555666666555555" if reaches_the_margin else "5555665555555555")


@pytest.mark.parametrize(
    ("rules", "probability", "detected", "octaves"),
    [
        pytest.param(1, 1.0, False, "56665555", id="alone"),
        pytest.param(2, 1.0, False, "55555555", id="of a staff"),
        pytest.param(1, 0.4, False, "55555555", id="after an unsure sign"),
        pytest.param(1, 0.2, True, "56665555", id="after a faint sign, and detected too"),
    ],
)
def test_an_unbroken_octave_line_is_followed_in_the_ink(rules, probability, detected, octaves):
    output = true_output(sheets(mei([NOTES] * 2))[0])
    heads = sorted((symbol for symbol in output.symbols if symbol.kind == "head"), key=lambda symbol: symbol.x)
    sign = as_kind(heads[1], "octave_8", y=heads[1].y - 4.5, places=[[x, y - 4.5] for x, y in heads[1].places])
    output.symbols.insert(output.symbols.index(heads[1]), replace(sign, probability=probability))
    if detected:
        output.maps["octave"][int(sign.y / CELL), int(sign.x / CELL) : int((heads[3].x + 0.5) / CELL)] = 5
    seen = recognised(output)
    ink = np.zeros((seen.page.height, seen.page.width), np.float32)
    for rule in range(rules):
        ink[round((sign.y - rule) * SPACE), round((sign.x + 1) * SPACE) : round((heads[3].x + 0.5) * SPACE)] = 1
    score = pipeline.interpret([pipeline.lay_out(replace(seen, ink=ink))])
    assert "".join(note.pitch[-1] for note in score.notes) == octaves


def test_a_bar_number_over_the_clef_counts_no_bars_of_rest():
    output = true_output(sheets(kern("=1!|:;4c;4d;4e;4f;=2;1g;=:|!"))[0])
    clef = next(symbol for symbol in output.symbols if symbol.kind.startswith("clef"))
    digit = next(symbol for symbol in output.symbols if symbol.kind == "time_digit")
    output.symbols.append(as_kind(digit, "time_digit", x=clef.x + 0.5, y=clef.y - 5))
    assert len(read_outputs([output]).bars) == 2


def test_a_pedal_mark_nearer_to_the_next_system_is_still_its_own_systems():
    music = kern(PIANO + "*M4/4,*M4/4;" + "4C,4c;4D,4d;4E,4e;4F,4f;=,=;" * 8)
    output = true_output(sheets(music, pageWidth=1000, spacingSystem=8)[0])
    clefs = sorted((symbol for symbol in output.symbols if symbol.kind.startswith("clef")), key=lambda s: s.y)
    head = next(symbol for symbol in output.symbols if symbol.kind == "head")
    mark = as_kind(head, "pedal_down", y=0.3 * clefs[1].y + 0.7 * (clefs[2].y - 1))
    output.symbols.insert(output.symbols.index(head), mark)
    measures = read_outputs([output]).parts[0].measures
    assert [(i, own.sign, own.staff) for i, m in enumerate(measures) for own in m.directions] == [(0, Pedal(True), 1)]


@pytest.mark.parametrize(("kind", "right", "path"), [("caesura", 2, "articulations"), ("stopped", 0, "technical")])
def test_a_mark_goes_to_its_note_and_is_written(kind, right, path):
    output = true_output(sheets(mei([NOTES, NOTES]))[0])
    head = [symbol for symbol in output.symbols if symbol.kind == "head"][1]
    output.symbols.append(as_kind(head, kind, x=head.x + right, y=head.y - 2))
    assert as_xml(read_outputs([output])).xpath(f"//note[notations/{path}/{kind}]/pitch/step/text()") == ["D"]


def test_the_8_under_one_clef_lowers_no_other_staff():
    output = true_output(sheets(kern("**kern,**kern,**kern;*clefG2,*clefG2,*clefG2;1g,1g,1g;=,=,="))[0])
    lower = max((symbol for symbol in output.symbols if symbol.kind == "clef_g"), key=lambda symbol: symbol.y)
    output.symbols.insert(output.symbols.index(lower), as_kind(lower, "clef_8", y=lower.y + 3.5))
    assert [note.pitch for note in read_outputs([output]).notes] == ["G4", "G4", "G3"]


def test_a_drummers_slashes_with_stems_are_struck():
    slashes = notes("b4", "b4", "b4", "b4", more='head.shape="slash"')
    output = true_output(sheets(mei([slashes], clef=PERCUSSION))[0])
    for head in (symbol for symbol in output.symbols if symbol.kind == "head"):
        head.spread("shape")[:] = [label == "slash" for label in head.legend.labels["shape"]]
    assert len(as_xml(read_outputs([output])).xpath("//note[unpitched][notehead='slash']")) == 4


def test_an_unclear_figure_is_read_like_its_clear_repetitions():
    figure = "16cL;16e;16g;16eJ;"
    output = true_output(sheets(kern(figure * 4 + "=="))[0])
    for head in [symbol for symbol in output.symbols if symbol.kind == "head"][4:8]:
        head.spread("value_up")[:] = [
            {"16th": 0.25, "32nd": 0.75}.get(own, 0) for own in head.legend.labels["value_up"]
        ]
    (system,) = pipeline.lay_out(recognised(output)).systems
    assert [event.values[0].name for event in system.events] == ["16th"] * 16


def test_a_number_over_a_bar_repeat_is_no_long_rest():
    output = true_output(sheets(mei([NOTES, "<mRpt/>", NOTES]))[0])
    sign = next(symbol for symbol in output.symbols if symbol.kind == "bar_repeat")
    four = next(symbol for symbol in output.symbols if symbol.kind == "time_digit")
    output.symbols.insert(output.symbols.index(sign), replace(four, x=sign.x, y=sign.y - 3.5))
    assert pitches(read_outputs([output])) == " ".join(["C5 D5 E5 F5"] * 3)


@pytest.mark.parametrize("clear", [True, False])
def test_a_long_rest_whose_number_is_unclear_is_flagged(clear):
    output = true_output(sheets(mei([NOTES, '<multiRest num="5"/>', NOTES]))[0])
    count = max((symbol for symbol in output.symbols if symbol.kind == "time_digit"), key=lambda symbol: symbol.x)
    if not clear:
        count.spread("digit")[[3, 5]] = 0.4, 0.6
    doubts = {doubt for bar in read_outputs([output]).bars for doubt in bar.doubts}
    assert doubts == (set() if clear else {"the number of bars of rest is unclear"})


def test_letters_in_heads_are_written_and_follow_a_transposition():
    rng = np.random.default_rng(0)
    (draft,) = engrave(kern("=1;4c;4e;2g;=="), rng)
    lettered_heads(PageEditor(draft, rng))
    score = read_outputs([true_output(draft.finish())])
    assert as_xml(score).xpath("//notehead-text/display-text/text()") == list("CEG")
    assert as_xml(score.arranged(transpose="M2")).xpath("//notehead-text/display-text/text()") == list("DFA")
    assert not as_xml(from_symbols(kern("=1;4c;4e;2g;=="))).xpath("//notehead-text")


def test_the_sign_for_a_bar_repeats_a_beat_if_it_follows_notes():
    beamed = f"<beam>{notes('c5', 'd5', dur=8)}</beam>"
    output = true_output(sheets(mei([beamed + SLASH * 3] * 2), **LINES)[0])
    output.symbols[:] = [as_kind(own, "bar_repeat") if own.kind == "beat_repeat" else own for own in output.symbols]
    assert timed(read_outputs([output])) == timed(from_symbols(mei([beamed * 4] * 2), **LINES))


@pytest.mark.parametrize(("printed", "seen"), [("4", "2"), ("2", "4")])
def test_the_ink_around_its_letter_tells_whether_a_head_is_filled(printed, seen):
    rng = np.random.default_rng(0)
    (draft,) = engrave(kern("=1", *(seen + name for name in "facf"), "=="), rng)
    lettered_heads(PageEditor(draft, rng))
    output = true_output(draft.finish())
    ink = np.zeros([4 * side for side in output.staff_size.shape], np.float32)
    for head in (own for own in output.symbols if own.kind == "head"):
        cv2.circle(ink, (round(10 * head.x), round(10 * head.y)), 6, 1.0, -1 if printed == "4" else 1)
    score = read_outputs([replace(output, symbols=with_filling_measured(output.symbols, ink))])
    assert {note.duration for note in score.notes} == {4 // int(printed)}


def test_an_ending_nearer_to_the_line_before_is_still_its_own_lines():
    output = true_output(sheets(mei([NOTES, NOTES], [NOTES, NOTES]), **LINES)[0])
    upper, lower = sorted((symbol for symbol in output.symbols if symbol.kind == "clef_g"), key=lambda s: s.y)
    output.symbols.append(as_kind(output.symbols[-1], "ending_start", x=lower.x + 4, y=0.6 * upper.y + 0.4 * lower.y))
    output.symbols.sort(key=lambda symbol: symbol.x)
    systems = pipeline.lay_out(recognised(output)).systems
    assert [bool(system.bars[0].ending) for system in systems] == [False, True]


@pytest.mark.parametrize(("seen", "meant"), [(("ff", "ffff"), "fff"), (("mf", "f"), "mf")])
def test_a_dynamic_that_is_found_twice_is_written_once(seen, meant):
    output = true_output(sheets(mei([NOTES]))[0])
    head = next(symbol for symbol in output.symbols if symbol.kind == "head")
    for place, name in enumerate(seen):
        sign = as_kind(head, "dynamic", x=head.x + place, y=head.y + 5, probability=1 - place / 10)
        sign.spread("dynamic")[:] = [label == name for label in sign.legend.labels["dynamic"]]
        output.symbols.append(sign)
    output.symbols.sort(key=lambda symbol: symbol.x)
    assert [own.sign for own in read_outputs([output]).parts[0].measures[0].directions] == [Dynamic(meant)]


def test_the_number_of_a_long_rest_may_reach_into_the_staff_and_is_no_metre():
    output = true_output(sheets(mei([NOTES, '<multiRest num="7"/>', NOTES]))[0])
    rest = next(symbol for symbol in output.symbols if symbol.kind == "multi_rest")
    count = max((symbol for symbol in output.symbols if symbol.kind == "time_digit"), key=lambda symbol: symbol.x)
    count.y = rest.y - 1.8
    score = read_outputs([output])
    assert len(score.bars) == 9 and [bar.metre_printed for bar in score.bars].count(True) == 1


def test_the_rests_of_a_rhythm_that_is_shown_over_the_staff_make_no_voice():
    music = kern("=1;4c;4r;2e;=2;1g;==")
    output = true_output(sheets(music)[0])
    rest = next(symbol for symbol in output.symbols if symbol.kind == "rest")
    output.symbols.insert(output.symbols.index(rest), replace(rest, y=rest.y - 7.5))
    assert len(as_xml(read_outputs([output])).findall(".//rest")) == 1
