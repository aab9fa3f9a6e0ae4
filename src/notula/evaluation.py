"""OMR-NED: the symbol edits between two scores over the symbols in both, as musicdiff counts them."""

import math
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from notula.batch.pool import WorkerPool, cores
from notula.batch.worker import WorkerError
from notula.errors import InputError
from notula.notation.musicxml_input import SUFFIXES, read_musicxml

LEVELS = ("notes", "all")


class Result(NamedTuple):
    truth: Path
    counts: dict[str, tuple[int, int]]  # level -> (edits, symbols)
    problem: str | None


def _scores(place: Path) -> list[Path]:
    if not place.exists():
        raise InputError(place, "no such file or folder")
    return sorted(p for p in place.rglob("*") if p.suffix.lower() in SUFFIXES) if place.is_dir() else [place]


def pair_up(truth: Path, readings: Path) -> list[tuple[Path, Path | None]]:
    """Match files by name, and by folder too where a name occurs twice."""
    truths, by_name = _scores(truth), dict[str, list[Path]]()
    if not truths:
        raise InputError(truth, "no MusicXML files here")
    for reading in _scores(readings):
        by_name.setdefault(reading.stem, []).append(reading)
    if truth.is_file() and readings.is_file():
        return [(truth, readings)]
    pairs: list[tuple[Path, Path | None]] = []
    for path in truths:
        found = by_name.get(path.stem, [])
        if len(found) > 1:
            found = [reading for reading in found if reading.parent.name == path.parent.name]
            if len(found) != 1:
                raise InputError(readings, f"more than one reading is named {path.stem}")
        pairs.append((path, found[0] if found else None))
    return pairs


def compare(truth: Path, reading: Path | None) -> Result:
    from musicdiff import DetailLevel
    from musicdiff.comparison import Comparison

    details = dict(zip(LEVELS, (DetailLevel.NotesAndRests, DetailLevel.Default), strict=True))
    read_musicxml(truth)  # names what is wrong with it, if anything
    expected = _annotated(truth, details)
    if expected is None:
        raise InputError(truth, "not a MusicXML file that music21 can read")
    found = _annotated(reading, details) if reading else None
    if found is None:
        counts = {level: (own.notation_size(), own.notation_size()) for level, own in expected.items()}
        return Result(truth, counts, "its reading is unreadable" if reading else "it has no reading")
    counts = {
        level: (
            Comparison.annotated_scores_diff(found[level], own)[1],
            own.notation_size() + found[level].notation_size(),
        )
        for level, own in expected.items()
    }
    return Result(truth, counts, None)


def _annotated(path: Path, details: dict[str, Any]) -> dict[str, Any] | None:
    import music21
    from musicdiff.annotation import AnnScore

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            score: Any = music21.converter.parseData(etree.tostring(read_musicxml(path)), format="musicxml")
            return {level: AnnScore(score, detail) for level, detail in details.items()}
    except Exception:  # music21's errors share no base class
        return None


def compare_all(pairs: list[tuple[Path, Path | None]]) -> Iterator[Result]:
    with WorkerPool(cores()) as pool:
        comparisons = [pool.submit(compare, truth, reading, seconds=math.inf) for truth, reading in pairs]
        for (truth, _), comparison in zip(pairs, comparisons, strict=True):
            try:
                yield comparison.result()
            except WorkerError as error:
                raise InputError(truth, f"cannot be compared: {error}") from None


def table(results: list[Result], root: Path, *, each: bool = False) -> dict[str, dict[str, float]]:
    """Pooled figures for each subfolder of the truth, and for everything."""
    groups: dict[str, list[Result]] = {}
    for result in results:
        place = result.truth.relative_to(root)
        if each:
            groups[place.as_posix() if place.parts else root.name] = [result]
        elif len(place.parts) > 1:
            groups.setdefault(place.parts[0] + "/", []).append(result)
    return {name: pooled(group) for name, group in (groups | {"total": results}).items()}


def pooled(results: list[Result]) -> dict[str, float]:
    row: dict[str, float] = {"files": len(results), "failed": sum(bool(result.problem) for result in results)}
    for level in LEVELS:
        edits, symbols = (sum(result.counts[level][i] for result in results) for i in (0, 1))
        row[level] = round(100 * edits / max(symbols, 1), 2)
    return row
