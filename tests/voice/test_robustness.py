"""Bad recordings of healthy voices get the right score or a reason."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from voice.vowels import speaker, vowel

from notula import InputError
from notula.voice import audio, degradations
from notula.voice.conditions import Condition
from notula.voice.measurement import measure
from notula.voice.screener import Screener
from notula.voice.training import Settings, train, with_copies

TIME = np.arange(37_500) / 25_000
FIRST_RELEASE = Path(__file__).parents[1] / "stored/v1/voice/screener.json"


def chance(screener, samples):
    return screener.score(audio.from_samples(samples, 25_000))["dysphonic"]


def with_hiss(samples, snr, seed=0):
    return samples + np.random.default_rng(seed).normal(0, samples.std() * 10 ** (-snr / 20), len(samples))


def tone(hertz, harmonics=10):
    return with_hiss(sum(np.sin(2 * np.pi * hertz * n * TIME + n * n) / n for n in range(1, harmonics + 1)) / 9, 40)


@pytest.mark.parametrize("rate", [16_000, 8000])
@pytest.mark.parametrize("snr", [30, 20])
def test_noise_does_not_make_a_healthy_voice_hoarse(screener, snr, rate):
    sounds = [audio.from_samples(with_hiss(speaker(n % 2, n), snr, n), 25_000).narrowed(rate) for n in range(100, 116)]
    called = np.array([screener.score(sound)["dysphonic"] > 0.5 for sound in sounds])
    assert called[::2].sum() <= 1 and called[1::2].sum() >= 6


def test_the_clean_experts_alone_would_be_misled(screener):
    panel = screener.panels[16_000]
    noisy = [measure(audio.from_samples(with_hiss(speaker(0, n), 20, n), 25_000), 16_000) for n in range(100, 108)]
    with_experts, without = (p.log_probabilities(noisy)[:, 0] for p in (panel, panel._replace(conditions=None)))
    assert np.exp(without).mean() > np.exp(with_experts).mean() + 0.2


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (tone(50), "mains hum"),
        (tone(60.1, 30), "mains hum"),
        (tone(120), "unlike"),
        (tone(440, 1), "unlike"),
        (tone(262) + tone(330) + tone(392), "unlike"),
        (np.concatenate([speaker(0, 1, formants=(f, 3 * f, 2600, 3500)) for f in (250, 700, 400, 750)]), "unlike"),
        (speaker(0, 100).clip(-0.15, 0.15), "clipped"),
        (audio.resample(audio.resample(speaker(0, 100).clip(-0.1, 0.1), 25_000, 16_000), 16_000, 25_000), "clipped"),
        (with_hiss(speaker(0, 100), 3), "too noisy"),
    ],
    ids=["50 Hz", "60 Hz", "buzz", "sine", "chord", "speech", "clipped", "clipped and resampled", "noise"],
)
def test_what_cannot_be_judged_gets_a_reason(screener, samples, reason):
    with pytest.raises(InputError, match=reason):
        chance(screener, samples)


def test_an_older_model_refuses_hum_and_clipping_too():
    older = Screener.load(FIRST_RELEASE)
    for samples, reason in (tone(50), "hum"), (tone(440, 1), "unlike"), (speaker(0, 100).clip(-0.15, 0.15), "clipped"):
        with pytest.raises(InputError, match=reason):
            chance(older, samples)


@pytest.mark.parametrize("snr", [15, 30])
def test_the_room_around_a_vowel_does_not_change_its_score(screener, snr):
    voice = vowel(150, 17, jitter=0.006, shimmer=0.04, seconds=2)
    room = np.random.default_rng(0).normal(voice.mean(), voice.std() * 10 ** (-snr / 20), 60_000)
    for model in screener, Screener.load(FIRST_RELEASE):
        assert chance(model, np.concatenate([room, voice, room])) == pytest.approx(chance(model, voice), abs=0.08)


def test_copies_cover_every_condition_and_are_the_same_each_time(corpus):
    few = corpus.select(np.arange(32) < 2)
    one, other = (with_copies(few, Settings(words=False)).recordings for _ in range(2))
    assert {copy.condition for recording in one for copy in recording.copies} == set(Condition) - {Condition.CLEAN}
    assert np.array_equal(one[0].copies[0].profiles[8000], other[0].copies[0].profiles[8000])


def test_hmms_alone_train_on_copies_too(corpus):
    settings = Settings("mle", hmm_only=True)
    uncopied = replace(corpus, recordings=[replace(recording, copies=[]) for recording in corpus.recordings])
    noisy = [measure(audio.from_samples(with_hiss(speaker(0, n), 25, n), 25_000), 16_000) for n in range(100, 108)]

    def fit(data):
        healthy = train(data, settings).panels[16_000].experts.hmms[1]
        return healthy.score([measurement.held for measurement in noisy]).sum()

    assert fit(corpus) > fit(uncopied)


@pytest.mark.parametrize("seed", range(5))
def test_noise_and_codec_degrade_by_what_is_asked(seed):
    rng, clean = np.random.default_rng(seed), speaker(0, seed)[: 9000 + seed]
    clean -= clean.mean()

    def snr(worse):
        return 20 * np.log10(clean.std() / (worse - clean).std())

    assert snr(degradations.with_noise(clean, rng, (20, 20))) == pytest.approx(20)
    assert 0 < snr(degradations.through_codec(clean, rng, (12, 12))) < 15
    assert snr(degradations.through_codec(clean, rng, (60, 60))) > 20
