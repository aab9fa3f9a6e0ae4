"""Whatever is corrected, in whatever order, the score is valid and undo leads back."""

import random
from contextlib import suppress
from dataclasses import asdict
from itertools import accumulate

import pytest
from editing import TWO_HANDS, Editor, musicxml, parse
from musicxml_checks import musescore_errors, schema_errors, uneven_bars
from saved_readings import save_reading

from notula.corrections.reading import CorrectedReading
from notula.errors import CorrectionError
from notula.notation.vocabulary import ACCIDENTALS, VALUES
from notula.review.tasks import whole_score
from notula.review.views import view_system

SIGNS = [("dynamic", "mf"), ("chord_symbol", "f#m7"), ("words", "D.C. al Fine"), ("words", "Fine"), ("rehearsal", "A")]
SIGNS += [("chord_symbol", "F 133211"), ("figures", "6 #4")]
SIGNS += [(kind, "") for kind in ("metronome", "segno", "coda", "pedal_down", "pedal_up")]
MARKS = [{"kind": "fermata"}, {"kind": "fingering", "finger": 2}, {"kind": "articulation", "name": "accent"}]
SPANS = ["slur", "slur", "crescendo", "diminuendo", "8va", "15mb"]


def test_a_correction_leaves_the_earlier_record_as_it_was(editor):
    rng, own = random.Random(0), editor(TWO_HANDS)
    for _ in range(120):
        before = own.reading.pages[1]
        content = asdict(before)
        with suppress(CorrectionError):
            own.reading.correct(random_correction(rng, own))
        assert asdict(before) == content


def random_correction(rng, own):
    views = (view_system(own.preview, rng.randrange(len(own.reading.systems)))[0] for _ in range(99))
    view = next(view for view in views if view.bars)
    bar = rng.choice(view.bars)
    staff, x = rng.choice(bar.staves).id, rng.uniform(*bar.area[::2])
    length = {"value": rng.choice(VALUES[1:7]), "dots": rng.choice([0, 0, 1])}
    options = {
        "add": length | {"staff": staff, "x": x, "step": rng.choice([None, 2])},
        "delete_barline": {},
        "barline": {"style": rng.choice(["barline", "repeat_end"])},
        "clef": {"staff": staff, "sign": "C", "line": 3},
        "key": {"fifths": rng.randint(-7, 7)},
        "metre": {"beats": rng.randint(2, 6), "unit": 4},
        "check": {},
        "ending": {"passes": rng.choice([[], [1], [1, 2]]), "under": rng.random() < 0.5, "hook": rng.random() < 0.5},
        "long_rest": {"bars": rng.choice([0, 3])},
        "bar_repeat": {"staff": staff, "repeats": rng.random() < 0.5},
        "sign": {"staff": staff, "x": x} | dict(zip(("kind", "text"), rng.choice(SIGNS), strict=True)),
        "delete_sign": {"sign": rng.choice([sign.id for other in view.bars for sign in other.signs] or [0])},
        "heading": {"title": rng.choice(["", "<A>"]), "credits": {"rights": "&"}, "starts_a_piece": rng.random() < 0.5},
        "staff": {"staff": staff, "track": rng.randrange(3), "joined": rng.choice([None, True, False])},
        "split_system": {"staff": staff},
        "join_systems": {},
        "add_staff": {"staff": staff, "below": rng.random() < 0.5, "bars": rng.choice([None, 2])},
        "delete_staff": {"staff": staff},
        "part": {"staff": staff, "name": rng.choice(["", "Clarinet in A", "Drums"])},
    }
    if bar.notes:
        options |= on_a_note(rng, view, bar, length)
    action = rng.choice([*options, *(often for often in ("value", "span", "voice") if often in options)])
    return parse({"action": action, "page": view.page, "bar": bar.id, **options[action]})


def on_a_note(rng, view, bar, length):
    note = rng.choice(bar.notes)
    on = {"event": note.event_id, "head": note.head_id}
    run = list({own.event_id: 0 for own in bar.notes if own.staff == note.staff and own.event >= note.event})
    anywhere = [own.event_id for other in view.bars for own in other.notes if own.staff == note.staff]
    ends = {"first": rng.choice([note.event_id] * 4 + [None]), "last": rng.choice([None, *anywhere])}
    return {
        "pitch": on | {"steps": rng.randint(-3, 3)},
        "accidental": on | {"accidental": rng.choice([None, *ACCIDENTALS])},
        "value": on | length | {"followers": rng.choice([[], run[1:], run[::-1]]), "keep_beam": rng.random() < 0.7},
        "tie": on | {"tied": rng.random() < 0.7},
        "grace": on | {"grace": rng.random() < 0.5},
        "tuplet": on | {"events": run[:3], "number": rng.choice([0, 3, 3, 5])},
        "voice": on | {"events": run[: rng.randint(1, 4)], "voice": rng.randint(1, 4), "in_line": rng.random() < 0.7},
        "syllable": on | {"text": rng.choice(["", "la"])},
        "add_head": on | {"step": rng.choice([None, rng.randint(-6, 6)])},
        "delete": on,
        "add_barline": on,
        "tremolo": on | {"strokes": rng.randrange(4), "to": rng.choice([None, *run[1:2]])},
        "beam": on | {"to": rng.choice([None, *run[1:3]])},
        "head": on | {"sound": rng.choice(["pitched", "drum", "slash"]), "shape": rng.choice(["normal", "x"])},
        "marks": on | {"marks": rng.sample(MARKS, 2)},
        "span": {"kind": rng.choice(SPANS), "staff": bar.staves[note.staff].id} | ends,
    }


def make_a_series(rng, own):
    def correct():
        own.reading.correct(random_correction(rng, own))

    for _ in range(60):
        with suppress(CorrectionError):
            rng.choice([own.reading.undo, own.reading.redo, *[correct] * 8])()


@pytest.fixture(scope="module")
def corrected_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("series")
    paths = [folder / f"{seed}.musicxml" for seed in range(10, 16)]
    for path in paths:
        own = Editor(save_reading(folder, TWO_HANDS, pageWidth=1000))
        make_a_series(random.Random(path.name), own)
        whole_score(own.folder).write(path)
    return paths


def test_corrected_scores_keep_to_the_schema(corrected_files, shared):
    assert schema_errors(corrected_files, shared) == {}


def test_corrected_scores_open_in_musescore(corrected_files):
    assert musescore_errors(corrected_files) == {}


@pytest.mark.parametrize("seed", range(4))
def test_random_corrections_show_what_is_written_and_can_all_be_undone(editor, tmp_path, seed):
    rng, own = random.Random(seed), editor(TWO_HANDS, pageWidth=1000, pageHeight=900)
    assert len(own.reading.pages) > 1
    original = musicxml(whole_score(own.folder))
    make_a_series(rng, own)
    score = whole_score(own.folder)  # loaded afresh, and assembled whole
    shown = [bar for system in range(len(own.reading.systems)) for bar in own.bars(system)]
    places = [0, *accumulate(bar.rest_bars or 1 for bar in shown)]
    assert places.pop() == len(score.bars)
    for bar, place in zip(shown, places, strict=True):
        assert (bar.number, bar.doubts) == (score.bars[place].number, score.bars[place].doubts)
        if any(staff.repeats_bar for staff in bar.staves):
            continue
        chords = [chord for part in score.parts for chord in part.measures[place].chords]
        written = [(str(h.pitch), float(c.onset), float(c.duration), h.tie_start) for c in chords for h in c.heads]
        assert set(written) == {(note.pitch, note.onset, note.duration, note.tied) for note in bar.notes if note.pitch}
    assert all(score.graph.symbols[note.symbol].kind == "head" for note in score.notes)
    score.write(tmp_path / "score.musicxml")
    assert uneven_bars(tmp_path / "score.musicxml") == []
    score.write(tmp_path / "score.mid")

    reopened = CorrectedReading(own.folder)
    done = reopened.history.done
    for _ in range(done):
        reopened.undo()
    assert musicxml(whole_score(own.folder)) == original
    for _ in range(done):
        reopened.redo()
    assert musicxml(whole_score(own.folder)) == musicxml(score)
