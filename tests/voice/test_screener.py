import json

import numpy as np
import pytest
import soundfile
from voice.vowels import speaker, vowel

from notula import InputError
from notula.hmm.calibration import calibrate
from notula.voice import audio
from notula.voice.corpus import read_corpus
from notula.voice.screener import Screener
from notula.voice.training import Settings, train


def chance(screener, samples, rate=25_000):
    return screener.score(audio.from_samples(samples, rate))["dysphonic"]


@pytest.mark.parametrize("rate", [8000, 11_025, 16_000, 44_100])
def test_new_speakers_are_told_apart_at_any_rate(screener, rate):
    for seed in range(100, 106):
        samples = audio.resample(speaker(seed % 2, seed), 25_000, rate)
        assert chance(screener, samples, rate) == pytest.approx(seed % 2, abs=0.35)


def test_level_length_and_pauses_do_not_count(screener):
    samples = vowel(150, 17, jitter=0.006, shimmer=0.04, seconds=2)
    expected = chance(screener, samples)
    assert 0.05 < expected < 0.95
    for other in samples / 100, samples + 0.3, -samples, np.pad(samples, 20_011):
        assert chance(screener, other) == pytest.approx(expected, abs=0.01)
    for other in np.tile(samples, 5), np.concatenate([samples, np.zeros(30_000), samples]):
        assert chance(screener, other) == pytest.approx(expected, abs=0.08)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (np.zeros(25_000), "silent"),
        (np.full(25_000, 0.2), "silent"),
        (np.random.default_rng(0).normal(0, 0.003, 25_000), "no voice"),
        (vowel(seconds=0.06), "too short"),
        (np.pad(vowel(seconds=0.06), 25_000), "too short"),
    ],
)
def test_too_little_voice_gets_no_score(screener, samples, cause):
    with pytest.raises(InputError, match=cause):
        chance(screener, samples)


def test_words_are_told_apart_by_their_order(tmp_path):
    def word(name, seed):
        formants = {"a": (700, 1200), "i": (300, 2300)}
        return np.concatenate([vowel(100 + 5 * seed, seconds=0.15, formants=formants[v], seed=seed) for v in name])

    lines = ["file,label"]
    for number, name in enumerate(["ai", "ia"] * 6):
        soundfile.write(tmp_path / f"{number}.wav", audio.resample(word(name, number), 25_000, 8000), 8000)
        lines.append(f"{number}.wav,{name}")
    (tmp_path / "words.csv").write_text("\n".join(lines))
    screener = train(read_corpus(tmp_path / "words.csv"), Settings("mle"))
    assert screener.recipe["topology"] == "left-to-right"
    assert all(screener.score(audio.from_samples(word(name, 13), 25_000))[name] > 0.7 for name in ("ai", "ia"))


def test_calibration_recovers_known_probabilities():
    rng = np.random.default_rng(0)
    odds = rng.normal(-1, 2, 5000)
    truth = (rng.random(5000) < 1 / (1 + np.exp(-odds))).astype(int)
    scores = np.zeros((2, 5000, 2))
    scores[:, :, 1] = 30 * odds + 500, rng.normal(size=5000)  # one overconfident and biased, one useless
    logs = calibrate(scores, truth, np.ones(5000))[0].log_probabilities(scores)
    assert np.abs(np.exp(logs[:, 1]) - 1 / (1 + np.exp(-odds))).max() < 0.04


def test_a_saved_model_scores_the_same_and_a_damaged_one_is_refused(screener, tmp_path):
    screener.save(path := tmp_path / "model.json")
    assert chance(Screener.load(path), speaker(0, 100)) == pytest.approx(chance(screener, speaker(0, 100)))
    text = path.read_text()
    changes = {"panels": {}}, {"classes": ["a", "b", "c"]}, {"fewest_frames": None}
    for damaged in text[:999], "[]", *(json.dumps(json.loads(text) | change) for change in changes):
        path.write_text(damaged)
        with pytest.raises(InputError, match="damaged"):
            Screener.load(path)
    path.write_text(json.dumps(json.loads(text) | {"version": 99}))
    with pytest.raises(InputError, match="newer Notula"):
        Screener.load(path)


def test_tables_may_repeat_rows_and_vary_in_case_but_not_contradict_themselves(labels, tmp_path):
    table, folder = tmp_path / "labels.csv", labels.parent
    rows = [(0, "Well", "Ann"), (0, "well", "ann"), (1, "WELL", "ANN"), (2, "ill", "")]
    text = "File;Label;Speaker\n" + "".join(f"{folder}/{n}.wav;{label};{name}\n" for n, label, name in rows)
    table.write_text(text)
    corpus = read_corpus(table)
    assert (corpus.classes, len(set(corpus.speakers))) == (["Well", "ill"], 2)
    assert corpus.weights.tolist() == [0.75, 0.75, 1.5]
    with pytest.raises(InputError, match="at least 2 speakers"):
        train(corpus)
    table.write_text(f"{text}{folder}/2.wav;well;\n")
    with pytest.raises(InputError, match=r"line 6: .* another label or speaker on line 5"):
        read_corpus(table)
