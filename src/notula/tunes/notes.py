"""The notes and words of a score, as plain rows, from a notation graph or from MusicXML."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from notula.errors import InputError
from notula.notation.heads import LETTERS, Pitch
from notula.notation.musicxml_input import read_musicxml, timed_elements

Tables = Mapping[str, Any]  # a notation graph, as in its file


class Place(NamedTuple):
    page: int
    bar: int
    part: int  # from 1; 0 for a heading
    x: int = 0  # the middle of a head or a word, in the page's pixels
    y: int = 0
    size: int = 0  # of a staff space, about; 0 if the place on the page is not known


class NoteRow(NamedTuple):
    piece: int
    staff: int
    voice: int
    onset: float
    duration: float
    midi: int
    tied: bool  # to the next of its pitch
    place: Place
    rival: tuple[int, float] = (0, 0.0)  # semitones to its next likeliest pitch, and that one's probability


class Syllable(NamedTuple):
    line: tuple[int, ...]  # the same for those that follow one another
    text: str
    probability: float
    place: Place


class ScoreRows(NamedTuple):
    title: str
    parts: list[str]
    pages: int
    notes: list[NoteRow]  # without grace notes and drums
    syllables: list[Syllable]  # of its lyrics and headings


def graph_rows(graph: Tables) -> ScoreRows:
    symbols, bars, parts = list(graph["symbols"]), list(graph["bars"]), list(graph["parts"])
    notes = [note for note in graph["notes"] if note["duration"] and not parts[note["part"] - 1].get("drums")]
    rivals = {own["symbol"]: (own["semitones"], own["probability"]) for own in graph.get("rival_pitches", ())}
    starts = accumulate((float(bar["length"]) for bar in bars), initial=0.0)
    piece_starts = [start - 1e-6 for bar, start in zip(bars, starts, strict=False) if bar["movement"] is not None]
    sizes = _staff_spaces(symbols)

    def place(symbol: Tables, bar: int, part: int) -> Place:
        left, top, right, bottom = symbol["box"]
        return Place(symbol["page"], bar, part, (left + right) // 2, (top + bottom) // 2, sizes.get(symbol["page"], 0))

    rows = {}
    for number, note in enumerate(notes):
        onset, where = float(note["onset"]), place(symbols[note["symbol"]], note["bar"], note["part"])
        timing = note["staff"], note["voice"], onset, float(note["duration"]), note["midi"], note["tied"]
        rows[number] = NoteRow(bisect_right(piece_starts, onset), *timing, where, rivals.get(note["symbol"], (0, 0.0)))
    by_symbol = {notes[number]["symbol"]: row for number, row in reversed(rows.items())}
    headings = [(own["label"], own["probability"], place(own, 1, 0)) for own in symbols if own["kind"] == "title"]
    if not headings and graph["title"]:
        headings = [(graph["title"], 1.0, Place(bars[0]["page"], 1, 0))]
    syllables = [*_heading_words(headings), *_graph_syllables(graph, symbols, by_symbol)]
    pages = len({bar["page"] for bar in bars})
    return ScoreRows(graph["title"], [part["name"] for part in parts], pages, list(rows.values()), syllables)


def _staff_spaces(symbols: list[Tables]) -> dict[int, int]:
    """For each page, the usual width of its heads. On a page that lies on its side it is much the same."""
    widths: dict[int, list[int]] = {}
    for symbol in symbols:
        if symbol["kind"] in ("head", "fret"):
            widths.setdefault(symbol["page"], []).append(symbol["box"][2] - symbol["box"][0])
    return {page: max(1, sorted(own)[len(own) // 2]) for page, own in widths.items()}


def _heading_words(headings: Iterable[tuple[str, float, Place]]) -> Iterator[Syllable]:
    for number, (text, probability, place) in enumerate(headings):
        yield from (Syllable((number,), word, probability, place) for word in text.split())


def _graph_syllables(graph: Tables, symbols: list[Tables], notes: dict[int, NoteRow]) -> Iterator[Syllable]:
    """A graph of the first release does not number its verses, so there they go by their order under each note."""
    sung: dict[int, list[Tables]] = {}
    for edge in graph["edges"]:
        if edge["relation"] == "syllable" and edge["source"] in notes:
            sung.setdefault(edge["source"], []).append(symbols[edge["target"]])
    verses = {own["symbol"]: (own["verse"], own["above"]) for own in graph.get("verses", ())}
    for symbol in sorted(sung, key=lambda symbol: notes[symbol].onset):
        note = notes[symbol]
        for order, own in enumerate(sung[symbol], 1):
            line = note.piece, note.place.part, note.staff, *verses.get(own["id"], (order, False))
            place = note.place._replace(y=(own["box"][1] + own["box"][3]) // 2)
            yield Syllable(line, own["label"], own["probability"], place)


def musicxml_rows(path: Path, skipped_pages: Iterable[int] = ()) -> ScoreRows:
    """`skipped_pages` are those of its scan that held no music."""
    root = read_musicxml(path)
    if root.tag != "score-partwise":
        raise InputError(path, "not a MusicXML score")
    try:
        return _musicxml_rows(root, sorted(skipped_pages))
    except (ValueError, ZeroDivisionError):
        raise InputError(path, "a note in it has no proper pitch or length") from None


def _musicxml_rows(root: etree._Element, skipped_pages: list[int]) -> ScoreRows:
    parts, title = root.findall("part"), root.findtext("work/work-title") or root.findtext("movement-title") or ""
    bars = parts[0].findall("measure") if parts else []
    pages = list(accumulate(int(not i or bar.find("print[@new-page='yes']") is not None) for i, bar in enumerate(bars)))
    for skipped in skipped_pages:
        pages = [page + (page >= skipped) for page in pages]
    numbers = [int("".join(filter(str.isdecimal, bar.get("number", "")))[:6] or 0) for bar in bars]
    notes, syllables = [], list(_heading_words([(title, 1.0, Place(min(pages, default=1), 1, 0))]))
    for number, part in enumerate(parts, 1):
        timed = [own for own in timed_elements(part, "note") if own[0] < len(bars)]
        lengths = [Fraction(0)] * len(bars)
        for index, onset, length, _ in timed:
            lengths[index] = max(lengths[index], onset + length)
        starts = list(accumulate(lengths, initial=Fraction(0)))
        for index, onset, length, note in sorted(timed, key=lambda own: own[:2]):
            if note.find("pitch") is not None and length and note.get("dynamics") != "0":
                row = _row(note, starts[index] + onset, length, Place(pages[index], numbers[index], number))
                notes.append(row)
                syllables += _lyrics(note, row)
    names = [entry.findtext("part-name") or "" for entry in root.iter("score-part")]
    return ScoreRows(title, names, len(set(pages)), notes, syllables)


def _row(note: etree._Element, onset: Fraction, length: Fraction, place: Place) -> NoteRow:
    degree = LETTERS.index(note.findtext("pitch/step", "?").strip()) + 7 * int(note.findtext("pitch/octave", ""))
    midi = Pitch(degree, round(float(note.findtext("pitch/alter", "0")))).midi
    staff, voice = (
        int(name) if (name := note.findtext(tag, "").strip()).isdecimal() else 1 for tag in ("staff", "voice")
    )
    return NoteRow(
        0, staff, voice, float(onset), float(length), midi, note.find("tie[@type='start']") is not None, place
    )


def _lyrics(note: etree._Element, row: NoteRow) -> Iterator[Syllable]:
    for lyric in note.iter("lyric"):
        verse = int("".join(filter(str.isdecimal, lyric.get("number", "")))[:6] or 1)
        line = 0, row.place.part, row.staff, verse, lyric.get("placement") == "above"
        yield Syllable(line, " ".join(text.text or "" for text in lyric.iter("text")), 1.0, row.place)
