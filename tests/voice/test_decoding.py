"""The files in phones/ hold one synthetic vowel, encoded by FFmpeg."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile
from voice.vowels import vowel

from notula import InputError
from notula.voice import audio, decoding
from notula.voice.summary import summarise

PHONES = Path(__file__).parent / "phones"
RECORDINGS = sorted(path for path in PHONES.iterdir() if path.stem != "mute")


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.name)
def test_what_phones_record_gives_the_same_voice(path):
    expected = summarise(audio.from_samples(vowel(snr=15, jitter=0.003, shimmer=0.02), 25_000))
    found = summarise(audio.read(path))
    for column, margin in {"f0_hz": 0.5, "voice_seconds": 0.04, "hnr_cc_db": 2, "energy_mean": 1}.items():
        assert found[column] == pytest.approx(expected[column], abs=margin)


def test_the_content_counts_and_not_the_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(PHONES / "memo.m4a", "audio=memo.wav")
    assert (audio.read("audio=memo.wav").samples == audio.read(PHONES / "memo.m4a").samples).all()


def test_a_wav_that_was_cut_off_gives_what_it_holds(tmp_path):
    soundfile.write(path := tmp_path / "cut.wav", vowel(), 25_000)
    path.write_bytes(path.read_bytes()[: 44 + 20_001])
    assert len(audio.read(path).samples) == 10_000


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("mute.mp4", (PHONES / "mute.mp4").read_bytes(), "no sound track"),
        ("cut.m4a", (PHONES / "memo.m4a").read_bytes()[:4000], "damaged"),
        ("empty.wav", b"", "damaged"),
        ("call.amr", b"#!AMR\n" + (b"\x3c" + bytes(31)) * 50, "convert it to WAV"),
    ],
    ids=["mute", "cut", "empty", "amr"],
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        audio.read(tmp_path / name)


def test_decoding_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(decoding, "MOST_SAMPLES", 5000)
    with pytest.raises(InputError, match="too long"):
        audio.read(PHONES / "browser.webm")


@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_file_gives_a_sound_or_a_cause(tmp_path, seed):
    rng, source = np.random.default_rng(seed), RECORDINGS[seed % len(RECORDINGS)]
    content = np.frombuffer(source.read_bytes(), np.uint8).copy()
    content[rng.integers(len(content), size=8)] = rng.integers(256, size=8)
    (path := tmp_path / source.name).write_bytes(content.tobytes())
    try:
        assert np.isfinite(audio.read(path).samples).all()
    except InputError as error:
        assert error.source in (path, str(path))
