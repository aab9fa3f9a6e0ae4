"""Transcribe image files, with the page reader or a trained network."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from notula.batch.pool import WorkerPool, cores
from notula.batch.worker import WorkerError
from notula.errors import InputError, UsageError
from notula.files import natural_key
from notula.requests import INPUT_SUFFIXES
from notula.staves import encodings
from notula.staves.encodings import Encoding
from notula.staves.images import open_image
from notula.staves.labels import LABELS, load_examples
from notula.staves.reading import read_staff

_TABLES = (".tsv", ".csv", ".xlsx")
_SECONDS = 120  # for one staff


def find_images(sources: Sequence[Path], split: str | None = None) -> list[Path]:
    """The images that these files, folders and data sets stand for."""
    images: list[Path] = []
    for source in sources:
        if (source / LABELS).exists() or source.suffix.lower() in _TABLES or (split and source.is_dir()):
            images += [example.image for example in load_examples(source, split)]
        elif split:
            raise UsageError(f"{source}: --split is for data sets and label tables")
        else:
            inside = source.rglob("*") if source.is_dir() else []
            found = [path for path in inside if path.suffix.lower() in INPUT_SUFFIXES and path.name[0] != "."]
            if source.is_dir() and not found:
                raise InputError(source, "no images in this folder")
            images += sorted(found, key=lambda path: natural_key(str(path))) or [source]
    return list(dict.fromkeys(images))


def name_in(table: Path, image: Path) -> str:
    """An image's path as a table has it: from the table's folder, unless the two have only their root in common."""
    image, folder = image.parent.resolve() / image.name, table.parent.resolve()
    near = image.parts[:2] == folder.parts[:2]
    return Path(os.path.relpath(image, folder) if near else image).as_posix()


def transcribe(
    images: Sequence[Path],
    model: Path | None = None,
    *,
    encoding: Encoding | None = None,
    device: str | None = None,
    workers: int | None = None,
) -> Iterator[str | InputError]:
    """For each image in turn, its tokens or the reason why it has none."""
    if model:
        yield from _with_network(images, model, encoding, device, workers)
    else:
        yield from _with_reader(images, encoding or "advance", workers or cores())


def _with_reader(images: Sequence[Path], encoding: Encoding, workers: int) -> Iterator[str | InputError]:
    if workers == 1 or len(images) < 20:  # too few to pay for starting processes
        yield from (_read(path, encoding) for path in images)
        return
    with WorkerPool(workers) as pool:
        readings = [pool.submit(_read, path, encoding, seconds=_SECONDS) for path in images]
        for path, reading in zip(images, readings, strict=True):
            try:
                yield reading.result()
            except WorkerError as error:
                yield InputError(path, str(error))


def _read(path: Path, encoding: Encoding) -> str | InputError:
    try:
        return encodings.write(read_staff(open_image(path), str(path)), encoding)
    except InputError as error:
        return error


def _with_network(
    images: Sequence[Path], model: Path, encoding: Encoding | None, device: str | None, workers: int | None
) -> Iterator[str | InputError]:
    import torch

    from notula.staves.inference import read_files
    from notula.staves.model_file import load_model
    from notula.training.loop import choose_device

    torch.set_num_threads(1)
    network = load_model(model)[0].to(choose_device(device))
    yield from read_files(network, images, workers or cores(), encoding)
