"""A wrong label wastes hours of training, so the synthesiser's labels are checked against what it draws."""

from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from engraved import PIANO, TUNE, kern, sheets
from lxml import etree

from notula.notation.musicxml_input import read_musicxml
from notula.notation.vocabulary import KINDS, MAPS
from notula.training.sources import scores
from notula.training.synthesis.dice import Dice
from notula.training.synthesis.draft import SheetDraft, box_of
from notula.training.synthesis.drawing import manners
from notula.training.synthesis.drawing.draw import SUPERSAMPLE, View, draw
from notula.training.synthesis.drawing.typefaces import BLANK, line_of_text, variants
from notula.training.synthesis.engraving.edition import Edition
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.synthesis.extras import heads, signatures
from notula.training.synthesis.extras.editor import PageEditor
from notula.training.synthesis.genres import GENRES, make_page
from notula.training.synthesis.music import compose
from notula.training.synthesis.respace import respace
from notula.training.synthesis.sheet import RELATIONS, Sheet, TextStyle

SONG = Path(__file__).parents[2] / "examples/truth/song.musicxml"
SEEDS = range(5)
# Their point may lie in the white: at the end of a line, or between two strokes.
IN_THE_WHITE = ("ending_end", "octave_end", "crescendo_end", "diminuendo_start")


@cache
def page_of(genre, seed):
    return make_page(GENRES[genre], read_musicxml(SONG), np.random.default_rng([seed, len(genre)]))


def editor(music, **options):
    rng = np.random.default_rng(0)
    return PageEditor(engrave(music, rng, pageWidth=1500, **options)[0], rng)


def inked(ink, view, box):
    (left, top), (right, bottom) = (SUPERSAMPLE * view(np.reshape(box, (2, 2)))).astype(int)
    return ink[top - 3 : bottom + 4, left - 3 : right + 4].any()


@pytest.mark.parametrize("genre", GENRES)
def test_every_symbol_has_ink_and_every_label_is_known(genre):
    draft = page_of(genre, 0)
    sheet = draft.finish()
    for mark, row in zip(draft.marks, sheet.labels, strict=True):
        lost = {name for name, i in zip(sheet.vocabulary.attributes, row, strict=True) if i < 0} & set(mark.labels)
        assert lost <= {"step", "passes", "strokes"}, mark  # those may be out of range
    # Without staff lines, which would put ink nearly anywhere.
    sheet.strokes = sheet.strokes[sheet.strokes[:, 5] != 0]
    view = View.whole(sheet, 6)
    ink = draw(sheet, view, np.random.default_rng(0), wear=0)
    assert [
        m
        for m in draft.marks
        if m.labels["kind"] not in (*IN_THE_WHITE, "staff_start") and not inked(ink, view, box_of(m))
    ] == []


def test_nearly_all_of_the_vocabulary_is_drawn_on_a_few_pages():
    drafts = [page_of(genre, seed) for genre in GENRES for seed in SEEDS]
    kinds = {mark.labels["kind"] for draft in drafts for mark in draft.marks}
    assert len(kinds) > 0.85 * len(KINDS)
    assert len({trace[4] for draft in drafts for trace in draft.traces}) >= len(MAPS) - 7  # four are not traces
    assert [name for draft in drafts for name, _, _ in draft.glyphs if name != BLANK and not variants(name)] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_a_fret_lies_on_its_string(seed):
    draft = page_of("tablature", seed)
    staves = [system[-1] for system in draft.systems]
    frets = draft.of_kind("fret")
    assert len(frets) > 20
    for fret in frets:
        staff = min(staves, key=lambda staff: abs(staff.middle - fret.y))
        assert (fret.y - staff.top) / staff.space + 1 == pytest.approx(fret.labels["string"])
        assert fret.labels["lines"] == staff.lines
    assert not draft.of_kind("clef_percussion")


@pytest.mark.parametrize(
    "manner", [manners.COMPUTER, manners.PLATE, manners.MOVABLE_TYPE, manners.JAZZ_FONT, manners.HAND]
)
def test_labels_lie_on_the_ink_however_a_sheet_is_varied(manner):
    rng = np.random.default_rng(len(manner.name))
    sheet = respace(sheets(TUNE)[0], rng)
    view = View.whole(sheet, 10)
    ink = draw(sheet, view, rng, manner=manner)
    tips = (sheet.points[:, None] + sheet.vectors[:, 2:4]).reshape(-1, 2)
    for point in np.concatenate([sheet.points[sheet.of_kind("dot")], tips[np.isfinite(tips[:, 0])]]):
        assert inked(ink, view, [point - 3 * manner.wobble, point + 3 * manner.wobble])


def test_a_sheet_has_exact_edges():
    counts = Counter(RELATIONS[i] for i in sheets(TUNE)[0].edges[:, 2])
    assert counts == {"beam": 5, "accidental": 2, "dot": 2}


def test_steep_beams_follow_the_melody_and_meet_their_stems():
    arpeggio = kern("=1;16cLL;16g;16cc;16ggJJ;16cLL;16g;16cc;16ggJJ;2r;==")
    draft = editor(arpeggio, edition=Edition(steep_beams=True), spacingLinear=0.1, beamFrenchStyle=False).draft
    left, top, right, bottom, *_ = draft.beams[0]
    slope = (bottom - top) / (right - left)
    assert slope < -0.4
    for head in draft.of_kind("head")[4:]:
        x, y = head.places.get("tip_up") or head.places["tip_down"]
        assert abs(top + slope * (x - left) - y) < 0.6


def test_a_bracket_is_drawn_whole_and_told_from_a_brace():
    piano = editor(kern(PIANO + "*M4/4,*M4/4;=1,=1;1C,1c;==,==")).draft
    assert [(m.labels["brace"], m.labels["bracket"]) for m in piano.of_kind("staff_start")] == [
        ("down", "none"),
        ("up", "none"),
    ]
    scores = (compose.for_tablature(Dice(np.random.default_rng(seed))) for seed in range(20))
    duet = editor(etree.tostring(next(s for s in scores if len(s.findall("part")) > 1), encoding="unicode")).draft
    assert [m.labels["bracket"] for m in duet.of_kind("staff_start")[:2]] == ["down", "up"]
    upper, lower = duet.systems[0]
    assert any(x < upper.left and a < upper.top and b > lower.bottom for x, a, _, b, *_ in duet.strokes)


def test_an_octave_clef_is_labelled_twice():
    page = editor(kern("=1;1c;==", opening="*clefGv2;*M4/4"))
    signatures.number_clefs(page, share=0)
    (clef,), (eight,) = page.draft.of_kind("clef_g_8vb"), page.draft.of_kind("clef_8")
    assert box_of(clef)[0] < eight.x < box_of(clef)[2] and 0 < eight.y - box_of(clef)[3] < 1.5
    assert "E052" not in [name for name, _, _ in page.draft.glyphs]  # which has an 8 of its own


def test_a_line_without_its_clef_starts_at_its_first_note():
    page = editor(TUNE)
    signatures.clef_once(page)
    assert len(page.staves) > len(page.draft.of_kind("clef_g")) == 1
    for staff, start in list(zip(page.staves, page.draft.of_kind("staff_start"), strict=True))[1:]:
        assert start.x == pytest.approx(staff.left) and 0 < page.heads(staff)[0].x - start.x < 3.5


def test_shape_notes_go_by_the_degree_of_the_scale():
    page = editor(TUNE)
    heads.shape_notes(page)
    pairs = {(head.labels["step"] % 7, head.labels["shape"]) for head in page.draft.of_kind("head")}
    assert len(pairs) == 7 and len({shape for _, shape in pairs}) in (4, 7)


def test_text_in_a_script_without_a_font_still_leaves_ink():
    assert line_of_text("\U00010900\U00010901", TextStyle.ROMAN, 0.5)[0]


def test_a_kind_outside_the_vocabulary_is_refused():
    draft = SheetDraft()
    draft.mark("smudge", (0, 0), (0, 0, 1, 1))
    with pytest.raises(ValueError, match="smudge"):
        draft.finish()


@pytest.mark.parametrize("seed", SEEDS)
def test_respacing_leaves_frets_on_their_strings(seed):
    sheet = page_of("tablature", 0).finish()
    frets = sheet.of_kind("fret")
    assert np.array_equal(respace(sheet, np.random.default_rng(seed)).points[frets], sheet.points[frets])


def test_an_organs_brace_leaves_out_its_pedals():
    starts = page_of("organ", 0).of_kind("staff_start")
    assert [start.labels["brace"] for start in starts[:3]] == ["down", "up", "none"]


def test_longas_have_their_stems_either_way():
    breves = [head for seed in SEEDS for head in page_of("leaps", seed).of_kind("head")]
    stems = Counter(head.labels["stems"] for head in breves if "breve" in head.labels.values())
    assert min(stems["up"], stems["down"]) > stems.total() / 10


def test_breves_are_drawn_round_as_well_as_square():
    drawn = set()
    for seed in range(8):
        page = editor(kern("=1;0c;=2;0e;=3;0g;==", opening="*clefG2;*k[];*M4/2"))
        page.rng = np.random.default_rng(seed)
        heads.breves(page)
        drawn |= {name for name, _, _ in page.draft.glyphs}
    assert "E0A0" in drawn
    assert drawn & {"E0A1", "square breve"}


def test_a_page_with_a_shape_far_off_it_is_engraved_again(monkeypatch, tmp_path):
    drafts = [engrave(TUNE, np.random.default_rng(0))[0] for _ in range(2)]
    drafts[0].strokes.append((5, 5, 5, -12e6, 0.1, 2))
    monkeypatch.setattr(scores, "make_page", lambda *_: drafts.pop(0))
    scores._make_sheets(SONG, [0], tmp_path)
    assert Sheet.load(tmp_path / "000000.npz").strokes.min() > -100
