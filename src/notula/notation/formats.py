"""The formats that need nothing but the score. `export` adds those that take options."""

import json
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import IO, Any

from notula.notation.engraver import Engraver
from notula.notation.instruments import DRUMS
from notula.notation.mei import write_mei
from notula.notation.midi import write_midi
from notula.notation.musicxml import musicxml_text, write_musicxml
from notula.notation.playing.performance import perform
from notula.notation.score_data import ScoreData
from notula.versions import StoredFormat

GRAPH_FORMAT = StoredFormat("graph", version=1, name="notula-graph")
_MIME = "application/vnd.recordare.musicxml"
_CONTAINER = f"""<?xml version="1.0" encoding="UTF-8"?>
<container><rootfiles><rootfile full-path="score.musicxml" media-type="{_MIME}+xml"/></rootfiles></container>
"""
_PREVIEW_BARS = 80
_PREVIEW = Engraver(adjustPageHeight=True, scale=40, footer="none", svgCss="svg {background: white}")


def _write_mxl(score: ScoreData, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", _MIME, zipfile.ZIP_STORED)
        archive.writestr("META-INF/container.xml", _CONTAINER)
        with archive.open("score.musicxml", "w") as member:
            write_musicxml(score, member)


def _write_midi(score: ScoreData, file: IO[bytes]) -> None:
    write_midi(score, perform(score), file)


def first_page_svg(score: ScoreData) -> str:
    opening = replace(score, bars=score.bars[:_PREVIEW_BARS])
    return str(_PREVIEW.load(musicxml_text(opening)).renderToSVG(1))


def graph_tables(score: ScoreData) -> dict[str, Iterable[dict[str, Any]]]:
    """The lists of the notation graph's file. Each can be gone through once."""
    chords = [chord for part in score.parts for measure in part.measures for chord in measure.chords if chord.heads]
    return {
        "pages": (page._asdict() | {"music": page.number not in score.skipped_pages} for page in score.graph.pages),
        "parts": (
            {"part": i, "name": p.name, "staves": p.staves, "drums": p.program == DRUMS}
            for i, p in enumerate(score.parts, 1)
        ),
        "symbols": (symbol._asdict() for symbol in score.graph.symbols),
        "edges": (edge._asdict() for edge in score.graph.edges),
        "notes": (note._asdict() for note in score.notes),
        "rival_pitches": (
            {"symbol": head.symbol, **head.rival._asdict()} for chord in chords for head in chord.heads if head.rival
        ),
        "verses": ({"symbol": symbol, **verse._asdict()} for symbol, verse in score.graph.verses.items()),
        "credits": (credit._asdict() for credit in score.credits),
        "bars": (
            {
                "bar": b.number,
                "page": b.page,
                "box": b.box,
                "length": b.length,
                "probability": round(b.probability, 3),
                "movement": b.movement,
            }
            for b in score.bars
        ),
        "doubtful_bars": (
            {"bar": b.number, "page": b.page, "box": b.box, "reasons": b.doubts, "staves": b.doubtful_staves}
            for b in score.doubtful_bars
        ),
        "warnings": (warning._asdict() for warning in score.warnings),
    }


def _write_json(score: ScoreData, file: IO[bytes]) -> None:
    """One record a line, so that a long score is never held twice."""
    encode = json.JSONEncoder(default=float).encode
    header = GRAPH_FORMAT.stamp({"title": score.title, "composer": score.composer})
    file.write(encode(header).removesuffix("}").encode())
    for name, rows in graph_tables(score).items():
        file.write(f',\n"{name}": ['.encode())
        file.writelines(f"{',' if i else ''}\n  {encode(row)}".encode() for i, row in enumerate(rows))
        file.write(b"\n]")
    file.write(b"}\n")


WRITERS: dict[str, Callable[[ScoreData, IO[bytes]], None]] = {
    ".musicxml": write_musicxml,
    ".xml": write_musicxml,
    ".mxl": _write_mxl,
    ".mid": _write_midi,
    ".midi": _write_midi,
    ".mei": write_mei,
    ".json": _write_json,
}
