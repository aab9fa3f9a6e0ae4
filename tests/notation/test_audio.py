import tracemalloc

import numpy as np
import pytest
import soundfile
from written import chords_of, direct, part, score

from notula import UsageError
from notula.notation.audio import sampler
from notula.notation.heads import Drum
from notula.notation.signs import Dynamic, Metronome


def strength(samples, key):
    """Of this key's frequency, give or take a third of a semitone."""
    spectrum = np.abs(np.fft.rfft(samples * np.hanning(len(samples))))
    keys = 69 + 12 * np.log2(np.fft.rfftfreq(len(samples), 1 / sampler.RATE)[1:] / 440)
    return spectrum[1:][abs(keys - key) < 0.33].max()


def between(path, start, stop):
    return soundfile.read(path)[0][round(start * sampler.RATE) : round(stop * sampler.RATE)]


@pytest.mark.parametrize("suffix", ["wav", "mp3"])
def test_notes_sound_in_their_order_and_at_their_times(tmp_path, suffix):
    music = score("C4/2 E4/2|G4/2 r/2")
    music.bars[0].barline = "repeat_end"
    (path,) = music.write(tmp_path / f"a.{suffix}")
    heard = [max(range(58, 70), key=lambda key: strength(between(path, t + 0.2, t + 0.9), key)) for t in range(5)]
    assert heard == [60, 64, 60, 64, 67]
    assert np.abs(between(path, 5.3, 6)).max() < 0.01 < 0.2 < np.abs(between(path, 0, 5)).max() < 1


def test_every_instrument_is_in_tune_and_holds_a_long_note():
    for program, entry in sampler._index().items():
        if program and program != 48:  # drums and timpani have no clear pitch
            key = max(entry["keys"][len(entry["keys"]) // 2] + 1, 48)
            wave = sampler.note_wave(program, key, 6)
            assert strength(wave, key) > 3 * max(strength(wave, key - 1), strength(wave, key + 1)), program
            assert not entry["sustains"] or wave[5 * sampler.RATE :].std() > 0.3 * wave[: sampler.RATE].std(), program


def test_the_sounds_take_at_most_five_megabytes():
    assert sum(path.stat().st_size for path in sampler.FOLDER.iterdir()) < 5_000_000


def test_dynamics_and_drums_are_heard(tmp_path):
    drums = part("r/1|r/2 C5/2", program=0)
    chords_of(drums)[-1].heads[0].sound = Drum(36)
    music = score("C4/2 C4/2|r/1", drums)
    direct(music, 1, Dynamic("pp"))
    direct(music, 1, Dynamic("ff"), onset=2)
    (path,) = music.write(tmp_path / "a.wav")
    soft, loud, rest, drum = (between(path, start, start + 0.5).std() for start in (0, 1, 2.4, 3))
    assert loud > 3 * soft and rest == 0 and drum > 0.01


@pytest.mark.parametrize(("tempo", "seconds"), [(None, 2), ("50%", 4), (30, 4), ("120", 1)])
def test_tempo_is_a_share_or_the_beats_of_the_metronome_mark(tmp_path, tempo, seconds):
    music = score("C4/1")
    direct(music, 1, Metronome("half", 0, 60))
    (path,) = music.write(tmp_path / "a.wav", tempo=tempo)
    assert soundfile.info(path).duration == pytest.approx(seconds + 1.5)


def test_practice_tracks_bring_out_one_voice_each(tmp_path):
    whole, *tracks = score(part("F4+B4/1", "D3+G#3/1")).write(tmp_path / "hymn.wav", practice=True)
    assert [path.name for path in tracks] == [f"hymn.{name}.wav" for name in ("Soprano", "Alto", "Tenor", "Bass")]
    keys = [71, 65, 56, 50]
    usual = np.array([strength(between(whole, 0, 2), key) for key in keys])
    for voice, path in enumerate(tracks):
        gains = np.array([strength(between(path, 0, 2), key) for key in keys]) / usual
        assert all(0.15 < gain / gains[voice] < 0.35 for gain in np.delete(gains, voice))


def test_track_names_are_safe_and_distinct(tmp_path):
    music = score(*(part("C4/1", name=name, program=41) for name in ("../Vn.", "vn", "Viola")))
    paths = music.write(tmp_path / "a.wav", practice=True, parts=[1, 2])
    assert sorted(tmp_path.iterdir()) == sorted(paths) and len(paths) == 3


@pytest.mark.parametrize("options", [{"practice": True}, {"tempo": 80}])
def test_options_of_playing_are_refused_for_print(tmp_path, options):
    with pytest.raises(UsageError):
        score("C4/1").write(tmp_path / "a.pdf", **options)
    assert not list(tmp_path.iterdir())


def test_memory_does_not_grow_with_the_length_of_the_recording(tmp_path):
    music = score("|".join(["C4/1"] * 150))  # five minutes, or 38 MB as samples
    music.write(tmp_path / "a.wav", tempo=400)
    tracemalloc.start()
    music.write(tmp_path / "a.wav")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000
