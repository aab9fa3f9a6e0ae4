import numpy as np
import pytest
import soundfile
from scipy.stats import spearmanr
from voice.vowels import vowel

from notula import InputError
from notula.tables import read_table
from notula.voice import audio
from notula.voice.features import NAMES, STATIC, analyse, with_derivatives
from notula.voice.measurement import measure
from notula.voice.summary import summarise

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def summary(source, rate=25_000):
    sound = source if isinstance(source, audio.Sound) else audio.from_samples(source, rate)
    return summarise(sound)


def true_nne(f0, snr, rate):
    """From the same vowel without its noise."""
    pure, noisy = (np.fft.rfft(vowel(f0, level, rate=rate))[600:3000] for level in (np.inf, snr))  # 1 to 5 kHz
    return 10 * np.log10(1 - abs(np.vdot(pure, noisy)) ** 2 / np.vdot(pure, pure).real / np.vdot(noisy, noisy).real)


def test_there_are_48_values_every_20_ms():
    frames = analyse(audio.from_samples(vowel(seconds=1), 25_000))
    assert frames.values.shape == (49, 48) == (len(frames.times), len(NAMES))
    assert frames.times[[0, -1]] == pytest.approx([0.02, 0.98])


@pytest.mark.parametrize("rate", [8000, 25_000, 44_100])
@pytest.mark.parametrize("f0", [60, 85, 130, 220, 400])
def test_the_measures_follow_known_noise(f0, rate):
    clean, fair, noisy = (summary(vowel(f0, snr, rate=rate), rate) for snr in (25, 15, 5))
    assert clean["f0_hz"] == pytest.approx(f0, rel=0.01)
    assert [fair["nne_mean"], noisy["nne_mean"]] == pytest.approx([true_nne(f0, n, rate) for n in (15, 5)], abs=2.5)
    assert clean["nne_mean"] < fair["nne_mean"]
    assert clean["gne_mean"] > fair["gne_mean"] > noisy["gne_mean"]
    assert clean["cpp"] > noisy["cpp"]
    if f0 > 100:  # 40 ms do not part the harmonics of a lower voice
        assert clean["hnr_mean"] > fair["hnr_mean"] > noisy["hnr_mean"]


def test_gne_tells_pulses_from_noise():
    assert summary(vowel(120, 60))["gne_mean"] > 0.95
    assert summary(vowel(120, -40))["gne_mean"] < 0.6


@pytest.mark.parametrize("size", [0.005, 0.015])
def test_jitter_and_shimmer_are_those_put_in(size):
    found = summary(vowel(110, 40, seconds=3, jitter=size, shimmer=4 * size))
    step = 2 / np.sqrt(np.pi)  # the mean distance between two standard normal values
    assert [found["jitter"], found["shimmer"]] == pytest.approx([step * size, step * 4 * size], rel=0.2)


def test_mfcc_of_a_chirp():
    """The values are librosa 0.11's, with 26 HTK bands of equal height up to 11,250 Hz."""
    time = np.arange(1000) / 25_000
    chirp = np.sin(2 * np.pi * (100 * time + 150_000 * time**2)) * np.exp(-60 * time)
    expected = [-67.05, -33.01, 4.97, -5.9, 9.23, 1.71, 9.34, 4.17, 8.59, 4.94, 7.76, 5.1]
    assert analyse(audio.from_samples(chirp, 25_000)).static[0, 4:] == pytest.approx(expected, abs=0.05)


def test_derivatives_of_a_parabola():
    time = np.arange(20.0)
    assert np.allclose(
        with_derivatives(time[:, None] ** 2)[4:-4], np.column_stack([time**2, 2 * time, 2 + 0 * time])[4:-4]
    )


def test_level_and_offset_change_nothing_but_the_energy():
    plain, other = (analyse(audio.from_samples(x, 25_000)).static for x in (vowel(), vowel() / 10 + 0.3))
    assert np.allclose(other - plain, -20.0 * (np.array(STATIC) == "energy"), atol=0.05)


@pytest.mark.parametrize("seed", range(40))
def test_any_sound_gives_finite_values(seed):
    rng = np.random.default_rng(seed)
    rate = int(rng.choice([8000, 11_025, 16_000, 25_000, 96_000]))
    time = np.arange(int(np.ceil(rate * rng.choice([0.04, 0.061, 0.085, 0.11, 0.5])))) / rate
    tone = np.sin(2 * np.pi * rng.choice([20, 50, 440, 790, 3000]) * time)
    shapes = 0 * time, tone, np.sign(tone), rng.normal(size=len(time)), time == 0, tone * (time > time.mean())
    sound = audio.from_samples(shapes[seed % 6] * rng.choice([1e-12, 1e-3, 1, 32_767]) + rng.choice([0, 0.5]), rate)
    values = analyse(sound).values
    assert len(values) and np.isfinite(values).all() and not np.isinf(list(summary(sound).values())).any()
    assert (values[:, 1] <= 0).all() and (values[:, 2] >= 0).all() and (values[:, 2] <= 1.0001).all()
    try:
        measurement = measure(sound, 8000)
    except InputError as error:
        assert error.cause.startswith(("silent", "too short"))
    else:
        assert np.isfinite(measurement.held).all() and not np.isinf(measurement.profile).any()


@pytest.mark.parametrize(
    ("name", "rate", "channels"),
    [("a.wav", 48_000, [1, -1]), ("a.flac", 22_050, [0, 1]), ("a.ogg", 44_100, [1]), ("ñ.MP3", 44_100, [1, 1])],
)
def test_formats_rates_and_channels_give_the_same_voice(tmp_path, name, rate, channels):
    samples = vowel(snr=15)
    soundfile.write(tmp_path / name, np.outer(audio.resample(samples, 25_000, rate), channels), rate)
    found, expected = summary(audio.read(tmp_path / name)), summary(samples)
    for column, margin in {"f0_hz": 1, "hnr_mean": 1.5, "gne_mean": 0.05, "energy_mean": 0.5}.items():
        assert found[column] == pytest.approx(expected[column], abs=margin)


@pytest.mark.parametrize(
    ("samples", "rate", "cause"),
    [
        (np.zeros(0), 8000, "too short"),
        (np.zeros(300), 8000, "too short"),
        (np.full(8000, np.nan), 8000, "not finite"),
        (np.zeros(8000), 4000, "at least 8000 Hz"),
        (np.broadcast_to(np.float32(0), 8000 * 60 * 31), 8000, "too long"),
    ],
)
def test_unusable_sounds_are_refused_with_the_cause(samples, rate, cause):
    with pytest.raises(InputError, match=cause):
        audio.from_samples(samples, rate)


def test_ranks_agree_with_the_reference_programs(shared):
    folder = shared / "data/voice/svd"
    praat = {row["file"]: row for row in read_table(folder / "praat_reference.csv", ["file"], ["gne", "jitter_local"])}
    pairs = []
    for row in read_table(folder / "avca_reference.csv", ["file", "start", "f0_hz", "hnr_db", "nne_db"])[::8]:
        if row.number("f0_hz") > 150:  # below, the reference's NNE finds few valleys or none
            sound, other = audio.read(row.path()), praat[row["file"]]
            ours = (
                *analyse(sound).static[round(row.number("start") / 500), :2],
                *map(summary(sound).get, ["gne_mean", "jitter"]),
            )
            pairs.append([ours, [*map(row.number, ["hnr_db", "nne_db"]), *map(other.number, ["gne", "jitter_local"])]])
    assert min(spearmanr(*measure).statistic for measure in np.array(pairs).T) > 0.85
