"""How well a network's frames bear out each of several spellings (connectionist temporal classification)."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from notula.reader.recognise.text.reader import Frames

_BEAM = 10
_FAINTEST = 0.004  # a character less likely than this in a frame starts no spelling
_LOOK_ALIKE = 0.15
_NEVER = 1e-30


def likely_spellings(frames: Frames) -> list[str]:
    """A few, the likeliest first, by a beam search."""
    beam = {("", ""): 1.0}  # by the text so far, and the character of the last frame
    for chances in frames.chances:
        following: dict[tuple[str, str], float] = defaultdict(float)
        for column in np.flatnonzero(chances > _FAINTEST):
            character = frames.alphabet[column]
            for (text, last), chance in beam.items():
                following[text if character == last else text + character, character] += chance * float(chances[column])
        beam = dict(sorted(following.items(), key=lambda item: -item[1])[: 2 * _BEAM]) or beam
    return list(dict.fromkeys(text for text, _ in beam))[:_BEAM]


def costs_of(texts: Sequence[str], frames: Frames) -> np.ndarray:
    """The negative log chance of each text, all of whose characters must be in the alphabet."""
    columns = {character: column for column, character in enumerate(frames.alphabet)}
    lengths = np.array([len(text) for text in texts])
    # A text's states are its characters, with one for no character before, between and after them.
    states = np.zeros((len(texts), 2 * lengths.max() + 3), int)
    for row, text in zip(states, texts, strict=True):
        row[1 : 2 * len(text) : 2] = [columns[character] for character in text]
    may_skip = states[:, 2:] != states[:, :-2]
    reached = np.zeros(states.shape)
    reached[:, 0] = 1
    for chances in frames.chances:
        before = reached.copy()
        reached[:, 1:] += before[:, :-1]
        reached[:, 2:] += before[:, :-2] * may_skip
        reached *= chances[states]
    rows = np.arange(len(texts))
    return np.asarray(-np.log(reached[rows, 2 * lengths] + reached[rows, 2 * lengths - 1] + _NEVER))


def folded(frames: Frames, meanings: dict[str, str], look_alikes: dict[str, str]) -> Frames:
    """With each character standing for what it means, and a little for what it looks like. Others are left out."""
    alphabet = sorted({"", *meanings.values()})
    shares = np.zeros((len(frames.alphabet), len(alphabet)))
    for column, character in enumerate(frames.alphabet):
        for other in look_alikes.get(character, ""):
            shares[column, alphabet.index(other)] = _LOOK_ALIKE
        if character in meanings:
            shares[column, alphabet.index(meanings[character])] = 1
    return Frames(frames.chances @ shares, frames.xs, alphabet)
