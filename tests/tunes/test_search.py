"""Finding phrases among made-up melodies, which need no reading."""

import random

import pytest

from notula.errors import InputError, UsageError
from notula.tunes.entry import About, make_entry, pack_places, places_at
from notula.tunes.melodies import melodies
from notula.tunes.notes import NoteRow, Place, ScoreRows, Syllable
from notula.tunes.phrase import parse_phrase
from notula.tunes.search import TuneIndex
from notula.tunes.store import StoreWriter

NAMES = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"]
TUNE = [67, 69, 71, 67, 74, 72, 64, 66, 62, 67]


def typed(pitches):
    return " ".join(f"{NAMES[pitch % 12]}{pitch // 12 - 1}" for pitch in pitches)


def line(pitches, lengths=None, *, voice=1, rivals=None, per_page=1000):
    notes, now = [], 0.0
    for i, (pitch, length) in enumerate(zip(pitches, lengths or [1] * len(pitches), strict=True)):
        place = Place(1 + i // per_page, 1 + i // 4, 1, 100 + 30 * (i % 20), 100 + 200 * (i // 20), 10)
        notes.append(NoteRow(0, 1, voice, now, length, pitch, False, place, (rivals or {}).get(i, (0, 0.0))))
        now += length
    return notes


def entry(name, notes, syllables=()):
    return make_entry(ScoreRows(name, ["Flute"], 1, notes, list(syllables)), About(name, name, "1"))


def index_of(folder, **documents):
    StoreWriter(folder).commit([entry(name, notes) for name, notes in documents.items()], set())
    return TuneIndex(folder)


def ranked(index, query):
    return [(hit.file, hit.probability) for hit in index.search(query).hits]


def test_a_hit_names_its_place(tmp_path):
    (hit,) = index_of(tmp_path, song=line([60] * 22 + TUNE + [60] * 9)).search(typed(TUNE)).hits
    assert hit[:6] == ("song", 1, 6, "Flute", 1.0, (145, 285, 445, 315))


@pytest.mark.parametrize("seed", range(5))
def test_any_phrase_is_found_in_any_key_with_any_one_slip(tmp_path, seed):
    rng, writer, tunes = random.Random(seed), StoreWriter(tmp_path), {}
    for batch in range(5):  # so that segments are merged, and several are left
        own = {f"{batch}-{n}": [rng.randint(55, 80) for _ in range(rng.randint(20, 90))] for n in range(32 >> batch)}
        writer.commit([entry(name, line(pitches, per_page=30)) for name, pitches in own.items()], set())
        tunes |= own
    index = TuneIndex(tmp_path)
    for _ in range(30):
        name, count, shift = rng.choice(list(tunes)), rng.randint(9, 20), rng.randint(-7, 7)
        start = rng.choice([0, len(tunes[name]) - count, rng.randint(0, len(tunes[name]) - count)])
        phrase = [pitch + shift for pitch in tunes[name][start : start + count]]
        assert index.search(typed(phrase)).hits[0][:2] == (name, 1 + start // 30)
        place, other = rng.randrange(count), rng.randint(55, 80)
        phrase[place : place + 1] = rng.choice([[], [other], [phrase[place], other]])
        assert index.search(typed(phrase)).hits[0].file == name


def test_a_rival_pitch_counts_with_its_probability_and_leaves_room_for_a_slip(tmp_path):
    misread = [*TUNE[:4], TUNE[4] + 2, *TUNE[5:]]
    index = index_of(tmp_path, clear=line(TUNE), unclear=line(misread, rivals={4: (-2, 0.375)}), other=line(misread))
    assert ranked(index, typed(TUNE)) == [("clear", 1), ("unclear", pytest.approx(0.4375)), ("other", 0.1)]
    slipped = [*TUNE[:2], TUNE[2] + 5, *TUNE[3:]]
    assert [name for name, _ in ranked(index, typed(slipped))] == ["clear", "unclear"]


def test_octaves_and_rhythm_count_only_where_they_are_given(tmp_path):
    dotted, leaping = line(TUNE, [1.5, 0.5] * 5), line([*TUNE[:4], TUNE[4] - 12, *TUNE[5:]])
    index = index_of(tmp_path, even=line(TUNE), dotted=dotted, leaping=leaping)
    assert {probability for _, probability in ranked(index, "g a b g d c e f# d g")} == {1}
    assert ranked(index, typed(TUNE))[-1][0] == "leaping"
    query = " ".join(f"{name}:{value}" for name, value in zip(typed(TUNE).split(), ["8.", "16"] * 5, strict=True))
    assert [(name, probability == 1) for name, probability in ranked(index, query)][:2] == [
        ("dotted", True),
        ("even", False),
    ]


def test_a_phrase_does_not_run_from_one_document_into_the_next(tmp_path):
    assert ranked(index_of(tmp_path, a=line(TUNE[:5]), b=line(TUNE[5:])), typed(TUNE)) == []


def test_a_very_common_phrase_says_so(tmp_path):
    found = index_of(tmp_path, drone=line([60] * 40_000)).search("C C C C")
    assert found.hits and not found.complete


def test_an_inner_voice_is_kept_and_a_tie_is_one_note():
    upper, lower = line([79] * 5, [2] * 5), line(TUNE, voice=2)
    upper[0] = upper[0]._replace(tied=True)
    assert [[note.midi for note in own] for own in melodies(upper + lower)] == [[79] * 4, TUNE]


@pytest.mark.parametrize(
    "text", ["G4 A4 Bb4 F#4", "g, a, bb, f#", "G-A-B♭-F♯", "sol la sib fa#", "G:4 r A/8. Bb Fis", "h:2 r g a b fis"]
)
def test_notes_may_be_typed_in_many_ways(text):
    assert parse_phrase(text).pitches.tolist()[-4:] == [67, 69, 70, 66]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("G A B", "at least 4"), ("", "at least 4"), ("G A X B", "X is not"), ("G:3 A B C", "G:3 is not")],
)
def test_a_bad_phrase_gets_one_clear_line(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_phrase(text)


def test_words_are_found_whatever_their_hyphens_case_and_accents(tmp_path):
    verses = {1: "Ký ri e e lei son", 2: "my heart will go on", 3: "故 郷 の 空"}
    syllables = [
        Syllable((verse,), text, 0.8 if text == "lei" else 1.0, Place(1, bar, 1))
        for verse, words in verses.items()
        for bar, text in enumerate(words.split(), 1)
    ]
    StoreWriter(tmp_path).commit([entry("song", line(TUNE), syllables)], set())
    index = TuneIndex(tmp_path)
    found = {query: index.search_words(query).hits for query in ("kyrie, ELEISON", "will go", "郷の", "art", "son my")}
    assert [[(hit.bar, hit.probability) for hit in hits] for hits in found.values()] == [
        [(1, 0.8)],
        [(3, 1)],
        [(2, 1)],
        [],
        [],
    ]


def test_places_come_back_across_blocks():
    rng = random.Random(0)
    places = [Place(*(rng.randrange(5000) for _ in range(5)), 1) for _ in range(2500)]
    assert places_at(pack_places(places), 2500, range(1000, 2100)) == places[1000:2100]


def test_a_damaged_index_gets_one_clear_line(tmp_path):
    index_of(tmp_path, song=line(TUNE))
    for path in tmp_path.iterdir():
        whole = path.read_bytes()
        path.write_bytes(whole[: len(whole) - 9])
        with pytest.raises(InputError, match="damaged"):
            TuneIndex(tmp_path).search(typed(TUNE))
        path.write_bytes(whole)
