"""Training a screener, with its probabilities calibrated on speakers that its experts did not hear."""

from collections import Counter
from dataclasses import asdict, dataclass, replace

import numpy as np

from notula import __version__
from notula.errors import InputError
from notula.hmm.batch import Batch
from notula.hmm.calibration import Calibration, calibrate
from notula.hmm.classifier import HMMClassifier
from notula.hmm.selection import follows_a_course, positions
from notula.hmm.threads import one_thread
from notula.voice import audio
from notula.voice.conditions import Condition
from notula.voice.copies import copies_for_frames, copies_for_profiles
from notula.voice.corpus import Corpus, Progress
from notula.voice.fitting import fit_conditions, fit_regression, profiles_with_copies
from notula.voice.measurement import FEWEST_FRAMES
from notula.voice.panel import Experts, Panel
from notula.voice.refusals import strangeness_limit
from notula.voice.regression import quantiles_of
from notula.voice.screener import Screener

FOLDS = 5
_ENOUGH_FRAMES = 12
_MOST_COPIED = 500  # recordings of a class; the regressions gain nothing from the copies of more
_VARIANCE_FLOOR = 0.1  # of each feature's variance; a tighter Gaussian would learn one speaker


@dataclass(frozen=True)
class Settings:
    criterion: str | None = None  # None takes MDM for held sounds and MMI for words
    states: int | None = None
    gaussians: int | None = None
    topology: str = "auto"
    hmm_only: bool = False
    seed: int = 0
    words: bool | None = None  # whether the recordings are words and not held sounds; None leaves it to the data


def settled(settings: Settings, corpus: Corpus) -> Settings:
    """With the open choices made from the training data, once, so that all folds agree."""
    words = settings.words
    if words is None:
        words = follows_a_course(Batch.of(corpus.sequences(corpus.rates[-1], words=True)), corpus.truth)
    topology = ("left-to-right" if words else "ergodic") if settings.topology == "auto" else settings.topology
    criterion = settings.criterion or ("mmi" if words else "mdm")
    hmm_only = settings.hmm_only or words  # the profile describes a held sound
    return replace(settings, criterion=criterion, topology=topology, hmm_only=hmm_only, words=words)


@one_thread()
def train(corpus: Corpus, settings: Settings | None = None, progress: Progress | None = None) -> Screener:
    corpus.check_speakers(2)
    settings = settled(settings or Settings(), corpus)
    corpus = with_copies(corpus, settings, progress)
    panels = {rate: fit_panel(corpus, rate, settings)[0] for rate in corpus.rates}
    # A fifth of a second is a whole word, but too little of a vowel that others held for seconds.
    usual = np.median([len(sequence) for sequence in corpus.sequences(corpus.rates[0], words=True)])
    recipe = {"notula": __version__, **asdict(settings), "recordings": len(corpus.recordings), "copies": True}
    fewest_frames = int(np.clip(usual // 5, FEWEST_FRAMES, _ENOUGH_FRAMES))
    allowed_strangeness = strangeness_limit(len(set(corpus.speakers)), len(corpus.recordings))
    return Screener(corpus.classes, panels, fewest_frames, recipe, allowed_strangeness)


def with_copies(corpus: Corpus, settings: Settings, progress: Progress | None = None) -> Corpus:
    """With worse copies of each recording that has none yet. The settings must be `settled`."""
    make = copies_for_frames if settings.hmm_only else copies_for_profiles
    sizes, seen = corpus.sizes, Counter[str]()
    recordings = []
    for done, recording in enumerate(corpus.recordings, 1):
        stride = 1 if settings.hmm_only else -(-sizes[recording.label] // _MOST_COPIED)
        number, skipped = divmod(seen[recording.label], stride)
        seen[recording.label] += 1
        if recording.copies is None:
            copies = [] if skipped else make(audio.read(recording.path), recording.measurements, number, settings.seed)
            recording = replace(recording, copies=copies)
        recordings.append(recording)
        if progress:
            progress(done, len(corpus.recordings))
    return replace(corpus, recordings=recordings)


def fit_panel(corpus: Corpus, rate: int, settings: Settings) -> tuple[Panel, np.ndarray]:
    """The panel, and each recording's log probabilities from experts trained without its speaker."""
    settings = settled(settings, corpus)
    corpus = with_copies(corpus, settings)
    folds = _folds(corpus, settings.seed)
    unheard = np.empty((1 if settings.hmm_only else 2, len(folds), len(corpus.classes)))
    for fold in np.unique(folds):
        experts = _fit_experts(corpus.select(folds != fold), rate, settings)
        unheard[:, folds == fold] = experts.scores(corpus.select(folds == fold).measurements(rate))

    def calibrated(scores: np.ndarray) -> Calibration:
        # Offsets fitted to a few speakers would follow their habits, not the classes.
        return calibrate(scores, corpus.truth, corpus.weights, trust=2 / len(set(corpus.speakers)))[0]

    fusion = calibrated(unheard)
    conditions = None if settings.hmm_only else fit_conditions(corpus, rate, calibrated(unheard[1:]))
    panel = Panel(_fit_experts(corpus, rate, settings), fusion, conditions, _ranges(corpus, rate))
    return panel, fusion.log_probabilities(unheard)


def fit_classifier(corpus: Corpus, rate: int, settings: Settings) -> HMMClassifier:
    """The HMMs alone. The settings must be `settled`."""
    classifier = HMMClassifier(
        settings.states,
        settings.gaussians,
        topology=settings.topology,
        criterion=str(settings.criterion),
        variance_floor=_VARIANCE_FLOOR,
        random_state=settings.seed,
    )
    return classifier.fit(corpus.sequences(rate, bool(settings.words)), corpus.truth, corpus.weights, corpus.speakers)


def _fit_experts(corpus: Corpus, rate: int, settings: Settings) -> Experts:
    """Beside a regression the HMMs judge only clean recordings. Alone they judge all, and so train on the copies."""
    copies = [
        replace(recording, measurements=copy.measurements)
        for recording in corpus.recordings
        for copy in recording.copies or []
        if copy.measurements
    ]
    classifier = fit_classifier(replace(corpus, recordings=corpus.recordings + copies), rate, settings)
    regression = None if settings.hmm_only else fit_regression(corpus, rate)
    return Experts(classifier.models_, classifier.calibration_, regression, bool(settings.words))


def _ranges(corpus: Corpus, rate: int) -> np.ndarray:
    profiles, conditions, _ = profiles_with_copies(corpus, rate)
    return quantiles_of(profiles[[condition != Condition.TOO_NOISY for condition in conditions]])[:, [0, -1]]


def _folds(corpus: Corpus, seed: int) -> np.ndarray:
    """Whole speakers, such that every class remains when any one fold is taken away."""
    truth, speakers, rng = corpus.truth, corpus.speakers, np.random.RandomState(seed)
    for _ in range(20):
        folds = (positions(truth, speakers, rng) * FOLDS).astype(int)
        if all(len(np.unique(folds[truth == label])) > 1 for label in np.unique(truth)):
            return folds
    raise InputError(corpus.table, "too few speakers in some class to hold any out")
