"""Check labelled staves before training, and deal them out in batches."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from notula.errors import InputError
from notula.staves.alphabet import LANES, Alphabet, columns_needed, row_of
from notula.staves.encodings import MONOPHONIC, Encoding, TokenError
from notula.staves.images import open_image
from notula.staves.labels import Example
from notula.staves.strips import MOST_COLUMNS, StaffFrame, cut, cut_varied, find_frame

_SORTED_TOGETHER = 24  # batches; like sizes share one, to spare padding


@dataclass
class Sample:
    """Pixels are read again for each use, so that a data set need not fit in memory."""

    example: Example
    label: np.ndarray
    frame: StaffFrame

    @property
    def reach(self) -> int:
        steps = self.label[self.label[:, 0] >= LANES, 0] - row_of(0)
        return max(self.frame.reach, int(np.maximum(steps, -1 - steps).max(initial=0)) // 4 * 4 + 4)


def encode(example: Example, alphabet: Alphabet, encoding: Encoding) -> np.ndarray:
    if not example.image.is_file():
        raise example.error(f'the image "{example.name}" does not exist')
    try:
        label = alphabet.encode(example.tokens, encoding, ties_said=alphabet.advance_ties or encoding in MONOPHONIC)
    except TokenError as error:
        raise example.error(str(error)) from None
    if not len(label):
        raise example.error("no tokens")
    return label


def framed(example: Example, label: np.ndarray) -> Sample:
    try:
        frame = find_frame(open_image(example.image))
    except InputError as error:
        raise example.error(f'"{example.name}": {error.cause}') from None
    if frame.columns < (needed := columns_needed(label)):
        raise example.error(
            f'"{example.name}" is too narrow for its label: {frame.columns} staff spaces wide, and {needed} needed'
        )
    if frame.columns > MOST_COLUMNS:
        raise example.error(f'"{example.name}" is over {MOST_COLUMNS} staff spaces long')
    return Sample(example, label, frame)


def batches(
    samples: list[Sample], size: int, augment: bool, rng: np.random.Generator
) -> Iterator[dict[str, np.ndarray]]:
    while True:
        order = rng.permutation(len(samples))
        for start in range(0, len(order), size * _SORTED_TOGETHER):
            pool = [samples[i] for i in order[start : start + size * _SORTED_TOGETHER]]
            pool.sort(key=lambda sample: (sample.reach, sample.frame.columns))
            for first in rng.permutation(range(0, len(pool), size)):
                yield _batch(pool[first : first + size], augment, rng)


def _batch(samples: list[Sample], augment: bool, rng: np.random.Generator) -> dict[str, np.ndarray]:
    reach, widths = max(sample.reach for sample in samples), np.array([sample.frame.columns for sample in samples])
    # Long staves are squeezed and short ones stretched, which spares padding too.
    wanted = widths.mean() * rng.uniform(0.85, 1.08) * rng.uniform(0.96, 1, len(samples))
    stretches = (wanted / widths).clip(0.8, 1.2) if augment else np.ones(len(samples))
    columns = int((widths * stretches).max() + 9) // 8 * 8
    labels = np.zeros((len(samples), max(len(s.label) for s in samples), samples[0].label.shape[1]), np.int64)
    images = []
    for sample, stretch, label in zip(samples, stretches, labels, strict=True):
        label[: len(sample.label)] = sample.label
        arguments = open_image(sample.example.image), sample.frame, reach, columns
        images.append(cut_varied(*arguments, stretch, rng) if augment else cut(*arguments))
    return {"image": np.stack(images)[:, None], "labels": labels, "lengths": np.array([len(s.label) for s in samples])}
