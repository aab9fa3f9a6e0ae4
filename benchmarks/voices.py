"""How many notes of four-part hymns go to the right voice, from a page that MuseScore engraved.

python benchmarks/voices.py FOLDER [--tuning]    # MusicXML with two staves of two voices; needs musescore3

Each hymn is engraved twice: with a stem for each voice, and with chords on one stem as many hymnals have it.
Only the held-out works count, unless --tuning asks for as many of the others.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from copy import deepcopy
from pathlib import Path

from lxml import etree

import notula
from notula.notation.heads import LETTERS, Pitch
from notula.notation.musicxml_input import read_musicxml
from notula.training.compare import timed_elements
from notula.training.held_out import is_held_out

VOICES = ["Soprano", "Alto", "Tenor", "Bass"]


def key_of(note):
    degree = LETTERS.index(note.findtext("pitch/step")) + 7 * int(note.findtext("pitch/octave"))
    return Pitch(degree, int(note.findtext("pitch/alter", "0"))).midi


def sung_notes(root):
    """Each voice's notes, by bar and onset. Nothing unless there are two staves of two voices."""
    voices = {}
    for bar, onset, length, note in timed_elements(root, "note"):
        if note.find("pitch") is not None and length:
            name = root.index(note.getparent().getparent()), note.findtext("voice")
            voices.setdefault(name, []).append((bar, onset, note))
    is_hymn = list(Counter(part for part, _ in voices).values()) == [2, 2]
    return [voices[name] for name in sorted(voices)] if is_hymn else []


def on_one_stem(root):
    """Where two voices have one rhythm and do not cross, the lower joins the upper's stem; a unison is one head."""
    root = deepcopy(root)
    soprano, alto, tenor, bass = sung_notes(root)
    for upper, lower in (soprano, alto), (tenor, bass):
        above = {(bar, onset): note for bar, onset, note in upper}
        starts = Counter((bar, onset) for bar, onset, _ in lower)
        for bar, onset, note in lower:
            top = above.get((bar, onset))
            if top is None or starts[bar, onset] > 1 or note.find("beam") is not None:
                continue
            if top.findtext("duration") == note.findtext("duration") and key_of(top) >= key_of(note):
                gap = etree.Element("forward")
                gap.append(deepcopy(note.find("duration")))
                note.getparent().replace(note, gap)
                if key_of(top) > key_of(note):
                    note.insert(0, etree.Element("chord"))
                    note.find("voice").text = top.findtext("voice")
                    etree.strip_elements(note, "slur", "lyric")
                    top.addnext(note)
    return root


def count_notes(truth, score):
    """Of the true notes: all, those that were read at their time, and those of them that are in their voice."""
    apart = score.arranged(voices=True)
    found = {name: set() for name in VOICES}
    for part in apart.parts:
        for bar, measure in enumerate(part.measures):
            notes = {(bar, chord.onset, head.pitch.midi) for chord in measure.chords for head in chord.heads}
            found.setdefault(part.name, set()).update(notes)
    anywhere, counts = set().union(*found.values()), Counter()
    for name, notes in zip(VOICES, sung_notes(truth), strict=True):
        true = {(bar, onset, key_of(note)) for bar, onset, note in notes}
        counts.update(notes=len(true), read=len(true & anywhere), right=len(true & found[name]))
    return counts


def engrave(hymns, folder):
    jobs = []
    for name, root in hymns.items():
        for style, version in {"stems": root, "chords": on_one_stem(root)}.items():
            source = folder / f"{name}.{style}.musicxml"
            source.write_bytes(etree.tostring(version))
            jobs.append({"in": str(source), "out": str(source.with_suffix(".pdf"))})
    (folder / "jobs.json").write_text(json.dumps(jobs))
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(["musescore3", "-f", "-j", folder / "jobs.json"], env=environment, capture_output=True, check=False)


def choose_hymns(folder, tuning):
    hymns = {path.stem: read_musicxml(path) for path in sorted(folder.rglob("*.musicxml"))}
    hymns = {name: root for name, root in hymns.items() if sung_notes(root)}
    held_out = [name for name in hymns if is_held_out(name)]
    names = [name for name in hymns if name not in held_out][: len(held_out)] if tuning else held_out
    return {name: hymns[name] for name in names}


def main(folder, tuning):
    hymns = choose_hymns(folder, tuning)
    with tempfile.TemporaryDirectory() as scratch:
        engrave(hymns, Path(scratch))
        for style in "stems", "chords":
            total = Counter()
            for name, truth in hymns.items():
                total += count_notes(truth, notula.read(Path(scratch) / f"{name}.{style}.pdf"))
            read, right = total["read"] / total["notes"], total["right"] / total["read"]
            print(f"{style}: {len(hymns)} hymns, {total['notes']} notes, {read:.1%} read, {right:.2%} in their voice")


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--tuning" in sys.argv)
