"""The measures that clinics report, and that they come from the voice alone."""

import numpy as np
import pytest
from voice.vowels import broken_vowel, vowel

from notula import UsageError
from notula.tables import read_table
from notula.voice import audio
from notula.voice.summary import cautions, summarise

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

RATIOS = "jitter", "jitter_rap", "jitter_ppq5", "shimmer", "shimmer_db", "shimmer_apq3", "shimmer_apq5", "shimmer_apq11"
# CPPS, HNR and RATIOS from Praat 6.1.38, by benchmarks/voice_praat.py.
PRAAT = [
    (
        {"f0": 110, "snr": 25, "jitter": 0.004, "shimmer": 0.03, "rate": 25_000},
        [24.13, 21.57, 0.004231, 0.002459, 0.002682, 0.03761, 0.3271, 0.02151, 0.02568, 0.02671],
    ),
    (
        {"f0": 210, "snr": 12, "jitter": 0.012, "shimmer": 0.08, "rate": 25_000},
        [13.64, 9.868, 0.01615, 0.009687, 0.01007, 0.1366, 1.203, 0.07589, 0.08605, 0.09135],
    ),
    (
        {"f0": 180, "snr": 25, "jitter": 0.004, "shimmer": 0.03, "rate": 44_100},
        [20.69, 22.35, 0.004501, 0.00255, 0.002916, 0.04153, 0.3615, 0.02421, 0.02614, 0.02711],
    ),
]
VOICE = vowel(150, 25, seconds=1.2, jitter=0.004, shimmer=0.03)


def summary(samples, rate=25_000, **settings):
    return summarise(audio.from_samples(samples, rate), **settings)


@pytest.mark.parametrize(("traits", "expected"), PRAAT)
def test_the_values_are_those_of_praat(traits, expected):
    found = summary(vowel(seconds=1.5, **traits), traits["rate"])
    assert [found["cpps_db"], found["hnr_cc_db"]] == pytest.approx(expected[:2], abs=0.3)
    assert [found[name] for name in RATIOS] == pytest.approx(expected[2:], rel=0.025)
    assert found["voice_breaks"] == 0 and cautions(found) == []


def test_voice_breaks_are_those_of_praat():
    found = summary(broken_vowel())
    assert (found["voice_breaks"], found["voice_break_fraction"]) == (2, pytest.approx(0.07065, abs=0.001))


def test_the_values_on_real_voices_are_those_of_praat(shared):
    columns = {"cpps_db": "cpps_db", "hnr_cc_db": "hnr_cc_db", "jitter": "jitter_local", "shimmer": "shimmer_local"}
    rows = read_table(shared / "data/voice/svd/praat_reference.csv", ["file"], list(columns.values()))[::20]
    found = [summarise(audio.read(row.path())) for row in rows]
    for ours, theirs in columns.items():
        errors = [one[ours] / row.number(theirs) - 1 for one, row in zip(found, rows, strict=True) if row[theirs]]
        assert np.quantile(np.abs(errors), 0.8) < 0.01  # Praat's shimmer is off where a file has a DC offset


def room(kind, length, rng):
    time, noise = np.arange(length) / 25_000, rng.normal(size=length)
    hum = sum(np.sin(2 * np.pi * 100 * n * time) / n for n in range(1, 9)) + 0.1 * noise
    sound = {"hiss": noise, "rumble": np.convolve(noise, np.hanning(200), "same"), "hum": hum}[kind]
    return sound / sound.std()


@pytest.mark.parametrize("kind", ["hiss", "rumble", "hum"])
@pytest.mark.parametrize("snr", [15, 30, 50])
def test_the_room_around_a_vowel_does_not_count(kind, snr):
    rng = np.random.default_rng(snr)
    before, after = (room(kind, rng.integers(15_000, 90_000), rng) * VOICE.std() * 10 ** (-snr / 20) for _ in "ab")
    found, expected = summary(np.concatenate([before, VOICE - VOICE.mean(), after])), summary(VOICE)
    for name in "f0_hz", "voiced_fraction", "voice_seconds", "cpps_db", "cpp", "hnr_cc_db", "hnr_mean", "gne_mean":
        assert found[name] == pytest.approx(expected[name], rel=0.04), name
    assert [found[name] for name in RATIOS] == pytest.approx([expected[name] for name in RATIOS], rel=0.08)
    assert found["voice_breaks"] == 0 and found["snr_db"] == pytest.approx(snr, abs=2)
    assert bool(cautions(found)) == (snr == 15)


def test_a_cough_before_the_vowel_does_not_count():
    rng = np.random.default_rng(0)
    cough, quiet = rng.normal(0, 0.5, 5000), rng.normal(0, 0.001, 10_000)
    found, expected = summary(np.concatenate([cough, quiet, VOICE - VOICE.mean(), quiet])), summary(VOICE)
    for name in "cpps_db", "hnr_cc_db", "hnr_mean", "voice_seconds":
        assert found[name] == pytest.approx(expected[name], rel=0.04), name


def test_a_fading_voice_is_still_voice():
    long = vowel(150, 25, seconds=2, jitter=0.004)
    found = summary((long - long.mean()) * 10 ** (np.interp(np.arange(50_000), [15_000, 25_000], [0, -18]) / 20))
    assert found["voice_seconds"] == pytest.approx(2) and np.isnan(found["snr_db"])


@pytest.mark.parametrize("f0", [57, 70, 700])
def test_the_default_range_widens_for_a_voice_outside_it(f0):
    found = summary(vowel(f0, jitter=0.002))
    assert found["f0_hz"] == pytest.approx(f0, rel=0.01) and found["pitch_floor_hz"] == 50


def test_a_voice_whose_every_second_pulse_is_weaker_keeps_the_usual_range():
    steady = vowel(125, seconds=1)
    found = summary(steady * np.where(np.arange(25_000) // 200 % 2, 1, 0.6))
    assert (found["pitch_floor_hz"], found["f0_hz"]) == (75, pytest.approx(125, rel=0.01))


def test_the_pitch_range_can_be_set():
    high = vowel(1000, jitter=0.001)
    assert summary(high, pitch_range=(400, 1500))["f0_hz"] == pytest.approx(1000, rel=0.01)
    assert summary(vowel(42), pitch_range=(35, 200))["f0_hz"] == pytest.approx(42, rel=0.01)
    with pytest.raises(UsageError, match="low to high"):
        summary(high, pitch_range=(500, 75))


@pytest.mark.parametrize(
    ("samples", "caution"),
    [
        (np.random.default_rng(0).normal(0, 0.1, 25_000), "no pitch"),
        (VOICE.clip(-0.2, 0.2), "clipped"),
        (np.sin(np.arange(50_000) / 500 * 2 * np.pi) ** 5, "mains hum"),
    ],
)
def test_what_spoils_the_measures_is_named(samples, caution):
    assert any(caution in text for text in cautions(summary(samples)))


def test_round_crests_are_not_clipping():
    tone = np.sin(np.arange(25_000) * 0.0531)
    assert all(audio.from_samples(x, 25_000).clipped < 0.005 for x in (tone, VOICE, vowel(125, 60)))
