"""How well and how quickly tunes are found. A "tune" is the top line of the first staff.

python benchmarks/tunes.py READINGS TRUTH... [--pages 100000]

READINGS holds notation graphs, from `notula read PAGES -o READINGS --format json`. Each TRUTH is a folder of MusicXML
files that are named as some of those. --pages also times a simulated collection of that many pages.
"""

import argparse
import json
import resource
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from notula.tunes.entry import BREAK, About, make_entry
from notula.tunes.melodies import melodies
from notula.tunes.notes import graph_rows, musicxml_rows
from notula.tunes.phrase import Phrase
from notula.tunes.search import TuneIndex
from notula.tunes.store import TUNES, StoreWriter

NOTES = 10
PHRASES_A_PIECE = 8
LONGEST_REST = 2  # quarter notes, within a phrase
FEWEST_PITCHES = 4  # a phrase with fewer is an accompaniment or a drone, which nobody would search for
PIECE_OF_REAL_MUSIC = 3  # intervals; a simulated tune is made of such pieces
NOTES_A_COMMIT = 1_000_000


def entries_of(readings):
    graphs = {path: json.loads(path.read_bytes()) for path in sorted(readings.rglob("*.json"))}
    return [make_entry(graph_rows(own), About(path.stem, "", "")) for path, own in graphs.items() if "notes" in own]


def build(folder, entries):
    with TUNES.updating(folder):
        writer, waiting, notes = StoreWriter(folder), [], 0
        for entry in entries:
            waiting.append(entry)
            if (notes := notes + len(entry.pitches)) > NOTES_A_COMMIT:
                writer.commit(waiting, set())
                writer.sweep()
                waiting, notes = [], 0
        writer.commit(waiting, set())
        writer.sweep()
    return TuneIndex(folder)


def unbroken(lines):
    """The pitches of each stretch between long silences."""
    stretches = []
    for line in lines:
        for before, note in zip([None, *line], line, strict=False):
            if not before or note.onset - before.onset - before.duration > LONGEST_REST:
                stretches.append([])
            stretches[-1].append(note.midi)
    return stretches


def phrases_of(lines, rng):
    """Transposed, and without rhythm."""
    every = [line[start : start + NOTES] for line in lines for start in range(len(line) - NOTES + 1)]
    tunes = [own for own in every if len(set(own)) >= FEWEST_PITCHES]
    return [np.add(tunes[i], rng.integers(-6, 7)) for i in rng.permutation(len(tunes))[:PHRASES_A_PIECE]]


def with_a_wrong_note(pitches, rng):
    return pitches + (np.arange(len(pitches)) == rng.integers(len(pitches))) * rng.choice([-2, -1, 1, 2])


def search(index, pitches, limit):
    return index.search(Phrase(pitches, np.ones(len(pitches), bool), None), limit=limit).hits


def measure_finding(entries, truths, scratch):
    rng, counts = np.random.default_rng(0), defaultdict(list)
    index = build(scratch / "real", entries)
    plain = build(scratch / "plain", [entry._replace(rivals=0 * entry.rivals) for entry in entries])
    for path in sorted(path for folder in truths for path in folder.rglob("*.musicxml")):
        lines = list(melodies(musicxml_rows(path).notes))
        wanted = [("tune", own) for own in phrases_of(unbroken(lines[:1]), rng)]
        wanted += [("any voice", own) for own in phrases_of(unbroken(lines), rng)]
        for kind, pitches in wanted:
            wrong = with_a_wrong_note(pitches, rng)
            results = [search(own, query, 3) for own in (index, plain) for query in (pitches, wrong)]
            for group in (f"{kind}, {path.parent.name}", kind):
                counts[group].append([path.stem in {hit.file for hit in hits} for hits in results])
    print(f"{'among the first three':24} phrases   right  one wrong   and the same without rivals")
    for group, rows in sorted(counts.items()):
        print(f"{group:24} {len(rows):7}", *(f"{share:8.1%}" for share in np.mean(rows, 0)))
    pages = sum(About.unpack(entry.about).pages for entry in entries)
    print(f"{pages} pages, {size_of(scratch / 'real') / pages / 1000:.1f} kB each")


def simulated(entries, pages, rng):
    """Real documents again and again, each time with new tunes."""
    pitches = np.concatenate([entry.pitches for entry in entries]).astype(int)
    steps = np.diff(pitches)[(pitches[1:] != BREAK) & (pitches[:-1] != BREAK)]
    while pages > 0:
        entry = entries[rng.integers(len(entries))]
        starts = rng.integers(len(steps) - PIECE_OF_REAL_MUSIC, size=len(entry.pitches))
        walk = steps[starts[:, None] + np.arange(PIECE_OF_REAL_MUSIC)].ravel()[: len(entry.pitches)].cumsum()
        tunes = np.where(entry.pitches == BREAK, BREAK, 96 - abs(walk % 120 - 60))  # turned back at the ends of a range
        about = About.unpack(entry.about)._replace(file=str(pages))
        yield entry._replace(pitches=tunes.astype(np.uint8), about=about.pack())
        pages -= max(about.pages, 1)


def measure_speed(entries, pages, scratch):
    rng, began = np.random.default_rng(0), time.process_time()
    index = build(scratch / str(pages), simulated(entries, pages, rng))
    seconds, memory = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"{pages} simulated pages: stored in {seconds:.0f} s, peak memory so far {memory:.0f} MB,", end=" ")
    print(f"{size_of(scratch / str(pages)) / pages / 1000:.1f} kB each")
    lines = [[own for own in entry.pitches[:200].tolist() if own != BREAK] for entry in entries[:: len(entries) // 20]]
    queries = [pitches for line in lines for pitches in phrases_of([line], rng)[:2]]
    for name, run in (
        ("ten notes", lambda pitches: search(index, pitches, 50)),
        ("five notes", lambda pitches: search(index, pitches[:5], 50)),
        ("words", lambda _: index.search_words("ave maria")),
    ):
        times = [timed(run, pitches) for pitches in queries]
        print(f"  {name}: median {np.median(times):.0f} ms, slowest {max(times):.0f} ms")


def timed(run, pitches):
    began = time.process_time()
    run(pitches)
    return 1000 * (time.process_time() - began)


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("readings", type=Path)
    parser.add_argument("truth", type=Path, nargs="*")
    parser.add_argument("--pages", type=int, default=0)
    arguments = parser.parse_args()
    real = entries_of(arguments.readings)
    with tempfile.TemporaryDirectory() as folder:
        if arguments.truth:
            measure_finding(real, arguments.truth, Path(folder))
        for count in (arguments.pages // 10, arguments.pages) if arguments.pages else ():
            measure_speed(real, count, Path(folder))
