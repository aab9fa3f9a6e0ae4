"""Write a table's tokens as MusicXML, or in another encoding."""

from collections import Counter
from pathlib import Path

from notula.errors import UsageError
from notula.staves import encodings
from notula.staves.encodings import Encoding
from notula.staves.labels import check_table, encoding_of, load_examples
from notula.staves.symbols import measure
from notula.staves.to_score import score_of
from notula.staves.transcription import name_in
from notula.tables import write_table


def to_musicxml(source: Path, folder: Path, split: str | None = None, *, agnostic: bool = False) -> int:
    """One file for each row that has tokens, named after its image. Returns how many."""
    examples = [example for example in load_examples(source, split, agnostic=agnostic) if example.tokens]
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder}: this exists already; name a new or empty folder")
    encoding = encoding_of(examples)
    for example in examples:
        example.line(encoding)  # an unknown token stops the work before it begins
    folder.mkdir(parents=True, exist_ok=True)
    stems = Counter(example.image.stem.casefold() for example in examples)
    taken: Counter[str] = Counter()
    for example in examples:
        stem = example.image.stem
        name = f"{example.image.parent.name}-{stem}".lstrip(".") if stems[stem.casefold()] > 1 else stem
        while taken[name.casefold()]:
            name += "_"
        taken[name.casefold()] += 1
        score_of(example.line(encoding), name).write(folder / f"{name}.musicxml")
    return len(examples)


def to_encoding(
    source: Path, table: Path, target: Encoding, split: str | None = None, *, agnostic: bool = False
) -> None:
    examples = load_examples(source, split, agnostic=agnostic or encodings.is_agnostic(target))
    check_table(table, [source])
    encoding, rows = encoding_of(examples), []
    for example in examples:
        if measure(example.line(encoding)).polyphonic and target in encodings.MONOPHONIC:
            raise example.error(f"this staff is polyphonic, which the {target} encoding cannot say")
        rows.append(
            (name_in(table, example.image), encodings.translate(example.tokens, encoding, target), example.split)
        )
    write_table(table, ["image", "tokens", "split"], rows)
