"""Newer class names, and the classes that the shipped linker was not trained on."""

import numpy as np
import pytest
from mung_pages import SPACE, Pen, made_up_page

from notula.graphs.link.classes import Grammar
from notula.graphs.link.linker import load_linker
from notula.notation.mung import Document, Node, read_mung
from notula.notation.mung_names import OMNIOMR, OTHER_SPELLINGS, USUAL_NAMES


class Sketch(Pen):
    """Two staves, with their middle lines at 10 and 24. Places are in staff spaces."""

    def __init__(self, head="noteheadBlack", staves=True):
        super().__init__(np.random.default_rng(0))
        self.head_name, self.lines = head, {}
        for middle in (10, 24) if staves else ():
            self.lines |= {middle + i: self.band("staffLine", 2, 60, middle + i, 0) for i in range(-2, 3)}
            self.lines[f"staff {middle}"] = self.band("staff", 2, 60, middle, 4.1)

    def box(self, name, left, top, width=1.2, height=1.0):
        corners = tuple(round(SPACE * value) for value in (left, top, left + width, top + height))
        self.nodes.append(Node(10 + 3 * len(self.nodes), name, corners))
        return self.nodes[-1]

    def note(self, x, *ys):
        """The heads, on one upward stem."""
        self.stem = self.stroke("stem", [(x + 0.45, max(ys) - 0.2), (x + 0.45, min(ys) - 3)], 4)
        heads = [self.head(x, y) for y in ys]
        for head in heads:
            head.kind = self.head_name
        return heads[0] if len(heads) == 1 else heads

    def link(self, folder):
        Document("", self.nodes).write(folder / "page.xml")
        page = read_mung(folder / "page.xml")
        load_linker().link(page.nodes)
        assert not load_linker().unknown(page.nodes)
        self.edges = page.edges

    def owners(self, node):
        return {other for other in self.nodes if (other.id, node.id) in self.edges}


@pytest.mark.parametrize("head", ["noteheadBlack", "noteheadBlackOnLine"])
def test_other_names_give_the_same_edges_and_are_kept(notula_command, tmp_path, head):
    truth, names = made_up_page(2)[0], {"noteheadFull": head, "barline": "barlineSingle"}
    Document("", [Node(n.id, names.get(n.kind, n.kind), n.box, n.runs) for n in truth.nodes]).write(tmp_path / "a.xml")
    run = notula_command("graph", "link", "a.xml", "-o", "out")
    assert run.returncode == 0 and "never seen" not in run.stderr
    assert read_mung(tmp_path / "out/a.xml").edges == truth.edges
    assert f"<ClassName>{head}<" in (text := (tmp_path / "out/a.xml").read_text()) and "noteheadFull" not in text


def test_every_newer_name_can_be_linked():
    nodes = [Node(0, USUAL_NAMES[name], (0, 0, 9, 9), spelling=name) for name in OMNIOMR | OTHER_SPELLINGS]
    assert [node.spelling for node in load_linker().unknown(nodes)] == []


def test_a_model_that_learnt_a_name_as_written_still_knows_it():
    node = Node(0, "noteheadFull", (0, 0, 9, 9), spelling="noteheadBlack")
    assert Grammar(["noteheadBlack", "stem"], []).number_of(node) == 0


def test_short_values_are_linked_like_longer_ones(tmp_path):
    page = Sketch()
    head = page.note(10, 11)
    flags = [page.box(f"flag{value}Up", 10.5, 8 + 0.6 * i, 1, 1.2) for i, value in enumerate(["8th", "16th", "32nd"])]
    rest, dot = page.box("rest32nd", 20, 8.5, 1.4, 3.5), page.box("augmentationDot", 21.8, 9.3, 0.35, 0.35)
    other, flat = page.note(30, 10), page.box("accidentalDoubleFlat", 27.6, 8.3, 1.5, 2.2)
    page.link(tmp_path)
    assert [page.owners(flag) for flag in flags] == [{head}] * 3
    assert page.owners(dot) == {rest} and page.owners(flat) == {other}


@pytest.mark.parametrize("staves", [True, False])
@pytest.mark.parametrize("name", ["noteheadBlack", "noteheadFull"])
def test_lyrics_belong_to_the_notes_above_them(tmp_path, name, staves):
    page = Sketch(name, staves)
    chord, alone, aside = page.note(10, 11, 10), page.note(15, 11), page.note(20, 10)
    word, slurred = [page.note(25, 11), page.note(28, 11)], [page.note(34, 11), page.note(38, 11)]
    page.stroke("slur", [(34, 11.8), (36, 12.4), (38, 11.8)], 3)
    page.note(44, 11)
    for x in 10, 15, 25:  # the accompaniment is nearer to the second verse than its own notes are
        page.note(x, 23)
    places = [(9, 2), (14, 2), (20.7, 2), (24, 5), (33.2, 1.6)]
    verses = [[page.box("lyricsText", left, top, width, 1.5) for left, width in places] for top in (14, 17)]
    number = page.box("verseNumber", 6.5, 17, 1, 1.5)
    page.link(tmp_path)
    for verse in verses:
        assert list(map(page.owners, verse)) == [set(chord), {alone}, {aside}, set(word), set(slurred)]
    assert page.owners(number) == {verses[1][0]}


def test_lyrics_over_the_top_staff_belong_to_it(tmp_path):
    page = Sketch()
    head, syllable = page.note(10, 11), page.box("lyricsText", 9, 4, 2, 1.5)
    page.link(tmp_path)
    assert page.owners(syllable) == {head}


@pytest.mark.parametrize("name", ["noteheadBlack", "noteheadFull"])
def test_words_and_dynamics_have_a_note_only_in_omniomr(tmp_path, name):
    page = Sketch(name)
    upper, lower = [page.note(x, 11) for x in (10, 14, 18)], [page.note(x, 23) for x in (10, 14, 18)]
    dynamic, tempo = page.box("dynamicsText", 13.3, 16, 1.5, 1.5), page.box("tempoText", 9, 16.5, 9, 1.5)
    page.link(tmp_path)
    expected = [{upper[1]}, {lower[0]}] if name == "noteheadBlack" else [set(), set()]
    assert [page.owners(dynamic), page.owners(tempo)] == expected


def test_omniomr_links_its_own_way(tmp_path):
    page = Sketch()
    clefs = page.box("gClef", 3, 6.3, 2.5, 7), page.box("cClef", 3, 21, 2.5, 4)
    heads = [page.note(x, 11) for x in (10, 13, 16, 19)]
    hairpin = page.stroke("dynamicCrescendoHairpin", [(19.5, 13.5), (9.5, 14), (19.5, 14.5)], 3)
    chord, tremolo = page.note(30, 11, 10), page.box("tremolo1", 29.8, 8, 1.3, 0.6)
    volta = page.box("volta", 28, 4, 10, 1.5)
    repeat = page.box("repeat1Bar", 45, 9, 2, 2)
    page.link(tmp_path)
    assert clefs[0] in page.owners(page.lines[11]) and clefs[1] in page.owners(page.lines[23])
    assert page.owners(hairpin) == {heads[0], heads[-1]}
    assert page.owners(tremolo) == set(chord)
    assert page.owners(chord[0]) == {volta} and not page.owners(heads[-1])
    assert repeat in page.owners(page.lines["staff 10"])


def test_in_muscima_a_tremolo_belongs_to_its_stem(tmp_path):
    page = Sketch("noteheadFull")
    page.note(30, 11)
    tremolo = page.box("singleNoteTremolo", 29.8, 8.5, 1.3, 0.6)
    page.link(tmp_path)
    assert page.owners(tremolo) == {page.stem}
