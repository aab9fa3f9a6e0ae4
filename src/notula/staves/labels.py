"""Load labelled staves: a data set's folder, a table, or a folder laid out as PrIMuS is."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from notula.errors import InputError, UsageError
from notula.files import natural_key
from notula.staves import encodings
from notula.staves.encodings import Encoding, TokenError
from notula.staves.splits import SPLITS, split_pieces
from notula.staves.symbols import Line
from notula.tables import check_output, read_table
from notula.versions import StoredFormat

LABELS, CARD = "labels.tsv", "dataset.json"
DATASET = StoredFormat("staff data set", version=1, name="notula-staves")
MOST_LABEL_BYTES = 100_000
_SPLIT_NAMES = {"": "train", "training": "train", "val": "validation", "valid": "validation", "dev": "validation"}
_PRIMUS_SHARE = 0.1


@dataclass(frozen=True)
class Example:
    image: Path  # which may not exist
    name: str  # the image as the table has it
    tokens: str
    split: str
    file: Path  # where the label stands
    row: int | None = None

    def error(self, cause: str) -> InputError:
        return InputError(self.file, f"line {self.row}: {cause}" if self.row else cause)

    def line(self, encoding: Encoding) -> Line:
        try:
            return encodings.parse(self.tokens, encoding)
        except TokenError as error:
            raise self.error(str(error)) from None


def load_examples(source: Path, split: str | None = None, *, agnostic: bool = False) -> list[Example]:
    """`agnostic` chooses between the two labels that a PrIMuS folder has for each image."""
    if source.is_dir() and not (source / LABELS).exists():
        examples = _primus(source, ".agnostic" if agnostic else ".semantic")
    else:
        examples = _table(source / LABELS if source.is_dir() else source)
    chosen = [example for example in examples if split in (None, example.split)]
    if not chosen:
        raise InputError(source, f"no staves in the {split} split")
    return chosen


def check_table(table: Path, inputs: list[Path]) -> None:
    """Refuse a name for a result that would cost the user an input or a data set's labels."""
    check_output(table, inputs)
    if table.name.lower() == LABELS and table.exists():
        raise UsageError(f"{table}: the result would replace a data set's labels")


def encoding_of(examples: list[Example]) -> Encoding:
    return encodings.recognise(example.tokens for example in examples)


def encodings_by_file(examples: list[Example]) -> dict[Path, Encoding]:
    """Data sets in different encodings may be trained on together."""
    by_file = defaultdict(list)
    for example in examples:
        by_file[example.file].append(example)
    return {file: encoding_of(own) for file, own in by_file.items()}


def _table(path: Path) -> list[Example]:
    _check_version(path.with_name(CARD))
    examples = []
    for row in read_table(path, ["image", "tokens"], ["split"], may_be_empty=["tokens"]):
        split = _SPLIT_NAMES.get(row["split"].lower(), row["split"].lower())
        if split not in SPLITS:
            raise row.error(f'the split "{row["split"]}" is not train, validation or test')
        if len(row["tokens"]) > MOST_LABEL_BYTES:
            raise row.error("too many tokens for one staff")
        name = row["image"].replace("\\", "/")
        examples.append(Example(path.parent / name, name, row["tokens"], split, path, row.line))
    return examples


def _check_version(card: Path) -> None:
    """A table needs no card, and a file of that name may be another program's."""
    try:
        said = json.loads(card.read_bytes()) if card.exists() else {}
    except ValueError:
        raise InputError(card, "damaged; the data set can be used without it") from None
    if isinstance(said, dict) and said.get("format") == DATASET.name:
        DATASET.check(card, said)


def _primus(folder: Path, suffix: str) -> list[Example]:
    files = sorted((p for p in folder.rglob(f"*{suffix}") if p.name[0] != "."), key=lambda p: natural_key(str(p)))
    if not files:
        raise InputError(folder, f"no {LABELS} here, and no {suffix} files as in PrIMuS")
    splits = split_pieces(map(_primus_piece, files), _PRIMUS_SHARE)
    examples = []
    for file in files:
        if file.stat().st_size > MOST_LABEL_BYTES:
            raise InputError(file, "too many tokens for one staff")
        images = [file.with_name(file.stem + ending) for ending in (".png", ".jpg", "_distorted.jpg")]
        image = next(filter(Path.exists, images), images[0])
        tokens = " ".join(file.read_text(encoding="utf-8-sig", errors="replace").split())
        examples.append(Example(image, image.relative_to(folder).as_posix(), tokens, splits[_primus_piece(file)], file))
    return examples


def _primus_piece(file: Path) -> str:
    """In 000051652-1_2_1, the catalogue number is the piece and the rest counts its incipits."""
    number, _, incipit = file.stem.partition("-")
    return number if number.isdigit() and "_" in incipit else file.stem
