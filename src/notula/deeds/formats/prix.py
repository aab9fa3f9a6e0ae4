"""Probabilistic indexes: a line for each word that may be written somewhere, with the probability that it is."""

import re
from pathlib import Path

import polars as pl

from notula.deeds.formats.spots import NOWHERE, PLACE, Reading, line_numbers
from notula.errors import InputError
from notula.files import natural_key

_LAYOUTS = {
    2: ("word", "probability"),
    6: ("page.line", "word", "probability", "first_frame", "last_frame", "total_frames"),
    7: ("page", "word", "probability", "left", "top", "right", "bottom"),
}
_TEXT = ("word", "page", "page.line")
_ROW = re.compile(rb"\S*\s+-?\d[.,]\d[\d.e+-]*|\S+\s+\S+\s+-?\d[\d.,e+-]*(\s+[\d.-]+){3,4}", re.IGNORECASE)
_NO_ENTRY = r"^\s*(#.*)?$|^\s+[01](\.\d*)?\s*$"  # blank, a comment, or the probability of a word with no letters


def recognises(data: bytes) -> bool:
    """Whether a file that is not named as an index begins like one."""
    lines = [line.rstrip() for line in data[:2048].splitlines()[:12] if line.strip() and not line.startswith(b"#")]
    return 2 * sum(bool(_ROW.fullmatch(line)) for line in lines) > len(lines)


def read(path: Path, data: bytes, spelling: int) -> Reading:
    rows = _tidy_rows(data)
    if rows is None:
        rows = _any_rows(path, data.decode())
    if b">" in data:
        rows = _with_broken_words_whole(rows)
    if rows.width == 2:
        return Reading(rows.with_columns(page=pl.lit(0, pl.Int32)), [""])
    if rows.width == 6:
        parts = pl.col("page.line").str.extract_groups(r"^(?<page>.*?)(?:\.(?<line>[^.]*))?$")
        rows = rows.with_columns(parts.struct.unnest()).with_columns(pl.col("line").fill_null(""))
    pages = sorted(rows["page"].unique(maintain_order=True), key=natural_key)
    rows = rows.with_columns(pl.col("page").cast(pl.Enum(pages)).to_physical().cast(pl.Int32), position=NOWHERE)
    lines = None
    if "line" in rows.columns:
        names = rows.select("page", "line").unique(maintain_order=True).sort("page", maintain_order=True)
        names = names.with_columns(top=pl.int_range(pl.len()).over("page"))
        lines = names.group_by("page", maintain_order=True).agg("line")["line"].to_list()
        rows = rows.join(names, on=["page", "line"], maintain_order="left")
        rows = rows.with_columns(left="first_frame", right="last_frame", bottom="top")
    # Indexes with boxes are often sorted by word, and the opening of a deed is told by the order.
    page, top, bottom = (rows[name].to_numpy() for name in ("page", "top", "bottom"))
    line = line_numbers(page, top, bottom) if spelling > 1 else top + bottom  # older models learnt that order
    rows = rows.sort("page", pl.Series("line_number", line), "left", maintain_order=True)
    places = pl.col(*PLACE[1:]).clip(0).round().cast(pl.Int32)
    return Reading(rows.select("word", "probability", "page", pl.col("position").cast(pl.Int32), places), pages, lines)


def _with_broken_words_whole(rows: pl.DataFrame) -> pl.DataFrame:
    """Some recognisers write a word that is broken across lines as `SETE>` and then `<CIENTOS`."""
    word, following = pl.col("word"), pl.col("word").shift(-1, fill_value="")
    is_broken = word.str.ends_with(">") & following.str.starts_with("<")
    whole = pl.when(is_broken).then(word.str.head(-1) + following.str.slice(1)).otherwise(word)
    marked = rows.with_columns(word=whole, is_rest=is_broken.shift(1, fill_value=False))
    return marked.filter(~pl.col("is_rest")).drop("is_rest")


def _schema(columns: tuple[str, ...]) -> pl.Schema:
    return pl.Schema({name: pl.String if name in _TEXT else pl.Float32 for name in columns})


def _sound(rows: pl.DataFrame) -> pl.Series:
    sound = rows["probability"].is_between(0, 1) & rows["word"].is_not_null()
    for name in set(rows.columns) - {"word", "probability"}:
        sound &= rows[name].is_not_null() if name in _TEXT else rows[name].is_between(-(2**30), 2**30)
    return sound.fill_null(False)


def _tidy_rows(data: bytes) -> pl.DataFrame | None:
    """The fast way, for sound rows with single spaces, as indexing programs write them."""
    columns = _LAYOUTS.get(data[:1024].partition(b"\n")[0].count(b" ") + 1)
    if columns is None or b"#" in data or b"\t" in data:
        return None
    # A header also keeps Polars from taking the first letters for the mark of a compressed file.
    table = " ".join(columns).encode() + b"\n" + data
    try:
        rows = pl.read_csv(table, separator=" ", quote_char=None, schema=_schema(columns))
    except pl.exceptions.PolarsError:
        return None
    return rows if _sound(rows).all() else None


def _any_rows(path: Path, text: str) -> pl.DataFrame:
    """Takes any spacing, comments, a header and decimal commas, and finds the line that is wrong."""
    lines = pl.DataFrame({"text": re.split(r"\r\n?|\n", text)}).with_row_index("line", 1)
    lines = lines.filter(~pl.col("text").str.contains(_NO_ENTRY))
    if lines.height and re.fullmatch(r"(?i)[^\d]{0,80}\s(prob|conf|score)[^\d]*(\d[^\d]+)*\d?", lines["text"][0][:200]):
        lines = lines[1:]
    if lines.is_empty():
        return pl.DataFrame(schema=_schema(_LAYOUTS[2]))
    fields = lines["text"].str.extract_all(r"\S+")
    widths = fields.list.len()
    width = next((width for width in widths[:100] if width in _LAYOUTS), 2)
    rows = pl.DataFrame({name: fields.list.get(i, null_on_oob=True) for i, name in enumerate(_LAYOUTS[width])})
    numbers = pl.exclude(_TEXT).str.replace(",", ".", literal=True).cast(pl.Float32, strict=False)
    parsed = rows.with_columns(numbers)
    for row in (~_sound(parsed) | (widths != width)).arg_true()[:1]:
        if widths[row] == width and not 0 <= (parsed["probability"].fill_null(-1)[row]) <= 1:
            cause = f'the probability "{rows["probability"][row][:20]}" is not a number from 0 to 1'
        else:
            cause = f'expected {" ".join(_LAYOUTS[width]).upper()}, found "{lines["text"][row][:60]}"'
        raise InputError(path, f"line {lines['line'][row]}: {cause}")
    return parsed
