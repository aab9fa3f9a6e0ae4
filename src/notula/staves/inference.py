"""Read staves with a trained network, in batches."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import torch

from notula.errors import InputError
from notula.staves.encodings import Encoding
from notula.staves.images import open_image
from notula.staves.network import StaffNetwork
from notula.staves.strips import MOST_COLUMNS, StaffFrame, cut, find_frame

_AT_ONCE = 512  # images
_PIXELS_A_BATCH = 1_200_000
_MOST_WORKERS = 8  # each needs about 0.3 GB
_HIGHEST = 60  # staff spaces
_WIDTH_STEP = 16  # columns


def strip_of(pixels: np.ndarray, frame: StaffFrame) -> np.ndarray:
    return cut(pixels, frame, frame.reach, (frame.columns // _WIDTH_STEP + 1) * _WIDTH_STEP)


def read_strips(
    network: StaffNetwork, strips: Sequence[np.ndarray], workers: int = 1, encoding: Encoding | None = None
) -> list[str]:
    """Only strips of one size share a batch, so that a result does not depend on the other images."""
    device = next(network.parameters()).device
    batches = []
    order = sorted(range(len(strips)), key=lambda i: strips[i].shape)
    for (height, width), group in groupby(order, lambda i: strips[i].shape):
        own, size = list(group), max(1, _PIXELS_A_BATCH // (height * width))
        batches += [own[start : start + size] for start in range(0, len(own), size)]

    def read(batch: list[int]) -> list[str]:
        return network.read(torch.from_numpy(np.stack([strips[i] for i in batch]))[:, None].to(device), encoding)

    # A batch for each core: the decoder's steps are too small to split between threads.
    with ThreadPoolExecutor(min(workers, _MOST_WORKERS)) as pool:
        labels = dict(zip(chain(*batches), chain(*pool.map(read, batches)), strict=True))
    return [labels[i] for i in range(len(strips))]


def read_files(
    network: StaffNetwork, paths: Sequence[Path], workers: int = 1, encoding: Encoding | None = None
) -> Iterator[str | InputError]:
    for start in range(0, len(paths), _AT_ONCE):
        opened = [_open(path) for path in paths[start : start + _AT_ONCE]]
        strips = [strip for strip in opened if isinstance(strip, np.ndarray)]
        labels = iter(read_strips(network, strips, workers, encoding))
        yield from (strip if isinstance(strip, InputError) else next(labels) for strip in opened)


def _open(path: Path) -> np.ndarray | InputError:
    try:
        pixels = open_image(path)
    except InputError as error:
        return error
    frame = find_frame(pixels)
    if not frame.found:
        return InputError(path, "no staff found")
    if frame.columns > MOST_COLUMNS or len(pixels) > _HIGHEST * frame.space:
        return InputError(path, f"too large for one staff: at most {MOST_COLUMNS} by {_HIGHEST} staff spaces")
    return strip_of(pixels, frame)
