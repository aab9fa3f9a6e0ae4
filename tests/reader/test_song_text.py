"""Where lyrics stand, and the text around a song that is not lyrics."""

import numpy as np
import pytest
from engraved import kern
from lettered import Lettered, said, sung

import notula
from notula.reader.layout.text.credits import credited
from notula.reader.layout.text.syllables import SingableNote, Word, share_out
from notula.reader.recognise.text.characters import Character
from notula.training.compare import as_xml

WORDS = "Come and sing with joy this bright day"


def word(text, left, *, close=False):
    return Word([Character(letter, left + 0.9 * i, 1.0) for i, letter in enumerate(text)], False, False, close)


def test_words_on_both_sides_go_to_the_two_voices(tmp_path):
    rows = ["**kern;*clefG2;*M4/4;*^", *(f"={n},={n};2cc,2e;2dd,2f" for n in (1, 2, 3, 4)), "==,==;*v,*v"]
    page = Lettered(kern(*rows).replace("*-\t*-", "*-"))
    page.notes = page.notes[::2]
    page.along(7, WORDS).along(-8, "Ring the bells for all the world now")
    score = notula.read(page.pdf(tmp_path / "duet.pdf"))
    assert sung(score, above=True) == WORDS.split()
    chords = [chord for measure in score.parts[0].measures for chord in measure.chords]
    assert {(chord.voice, lyric.above) for chord in chords for lyric in chord.lyrics} == {(1, True), (2, False)}
    assert len(as_xml(score).findall(".//lyric[@placement='above']")) == 8


@pytest.mark.parametrize("as_pdf", [False, True])
def test_headings_verses_and_rights_are_kept_and_not_sung(tmp_path, as_pdf):
    page = Lettered().along(-6, WORDS)
    middle = (page.left + page.right) / 2
    page.at(middle, 15, "Morning Song", 4).at(middle, 12, "for two voices")
    page.at(page.left + 200, 9.5, "Words by Ann Lee").at(page.right - 100, 9.5, "Tom Berg")
    verse = ["2. Now the night is over,", "and the sun is high"]
    page.at(middle, -12, verse[0]).at(middle, -14.6, verse[1]).at(middle, -18.5, "Copyright by Hill Music")
    score = notula.read(page.pdf(tmp_path / "song.pdf") if as_pdf else page.picture())
    assert (score.title, score.composer, sung(score), sung(score, 2)) == ("Morning Song", "Tom Berg", WORDS.split(), [])
    assert dict(score.credits) == {
        "subtitle": "for two voices",
        "lyricist": "Ann Lee",
        "rights": "Copyright by Hill Music",
        "verses": "\n".join(verse),
    }
    found = as_xml(score)
    assert found.findtext(".//creator[@type='lyricist']") == "Ann Lee"
    assert found.findtext(".//miscellaneous-field[@name='verses']") == "\n".join(verse)


def test_a_name_level_with_the_title_is_no_part_of_it(tmp_path):
    page = Lettered().along(-6, WORDS)
    middle = (page.left + page.right) / 2
    page.at(middle, 12, "Morning Song", 4).at(middle + 470, 12, "Words by Ann Lee")
    score = notula.read(page.pdf(tmp_path / "song.pdf"))
    assert (score.title, score.credits) == ("Morning Song", [("lyricist", "Ann Lee")])


def test_prose_right_under_a_song_is_no_verse(tmp_path):
    page = Lettered().along(-6, WORDS)
    page.at(
        (page.left + page.right) / 2, -9, "Play this slowly at first and then repeat it several times every morning"
    )
    assert sung(notula.read(page.pdf(tmp_path / "song.pdf")), 2) == []


def test_a_verse_number_that_is_read_as_a_letter_is_left_out():
    page = Lettered().along(-6, WORDS)
    assert sung(notula.read(page.at(page.notes[0] - 75, -6, "z.").picture())) == WORDS.split()


def test_credits_name_their_roles():
    assert credited("Words and Music by Ann Lee") == [("composer", "Ann Lee"), ("lyricist", "Ann Lee")]
    assert credited("T: Paul Gerhardt") == [("lyricist", "Paul Gerhardt")]
    assert credited("arr. Tom Berg") == [("arranger", "Tom Berg")]
    assert credited("Music for the evening") == credited("Textures") == []


def test_two_words_may_share_a_note():
    notes = [SingableNote(2.2, 2, 0), SingableNote(9, 2, 0)]
    assert [own.text for own in share_out([word("do", 0, close=True), word("em", 3), word("ti", 8.5)], notes)] == [
        "do em",
        "ti",
    ]


def test_exact_places_divide_a_word_against_the_usual_rule():
    notes = [SingableNote(1.35, 2, 0), SingableNote(4.5, 2, 0)]
    assert [own.text for own in share_out([word("without", 0)], notes, exact=True)] == ["with", "out"]


@pytest.mark.parametrize("seed", range(20))
def test_sharing_keeps_the_order_of_letters_and_notes(seed):
    rng = np.random.default_rng(seed)
    texts = ["".join(rng.choice(list("aeiostrnдо花"), rng.integers(1, 7))) for _ in range(6)]  # noqa: RUF001
    words = [word(text, 7 * i, close=bool(rng.integers(2))) for i, text in enumerate(texts)]
    found = share_out(words, [SingableNote(x, 2, 0) for x in np.sort(rng.uniform(0, 42, 9))], exact=bool(seed % 2))
    assert [own.note for own in found] == sorted({own.note for own in found})
    letters = iter("".join(texts))
    assert all(letter in letters for own in found for letter in own.text.replace(" ", ""))


def test_jumps_belong_to_the_bar_that_they_close(tmp_path):
    page = Lettered(kern(*(f"={n};2g;2a" for n in range(1, 13)), "=="))
    heads = [symbol.box for symbol in notula.read(page.pixels).graph.symbols if symbol.kind == "head"]
    second_line = [box for box in heads if box[1] > page.middle + 100]
    page.at(page.left + 40, (page.middle - second_line[0][1]) / 20 + 4.5, "Fine")
    score = notula.read(page.pdf(tmp_path / "minuet.pdf"))
    assert said(score, "words") == ["Fine"]
    last_of_the_first_line = (len(heads) - len(second_line)) // 2 - 1
    assert score.parts[0].measures[last_of_the_first_line].directions


@pytest.mark.parametrize("notice", ["Set with care by us at www.ab.org _", "All the words here are © Hill Music"])
def test_a_notice_close_under_the_verses_is_not_sung(tmp_path, notice):
    score = notula.read(Lettered().along(-6, WORDS).along(-9, notice).pdf(tmp_path / "song.pdf"))
    assert (sung(score), sung(score, 2)) == (WORDS.split(), [])
