"""Chord symbols read right on degraded lead sheets that training never saw.

    python benchmarks/chord_symbols.py FOLDER_OF_LEAD_SHEETS

MuseScore engraves each held-out song in three keys, in its standard style and in its jazz style, which has
raised figures. A symbol is right if its bar, beat, root, kind and bass are.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from lxml import etree

import notula
from notula.notation.musicxml_input import read_musicxml
from notula.training.compare import as_xml, timed_elements
from notula.training.musescore import convert, worn_pages
from notula.training.sources.scores import find_scores

JAZZ = """<chordStyle>jazz</chordStyle><chordsXmlFile>0</chordsXmlFile>
<chordDescriptionFile>chords_jazz.xml</chordDescriptionFile><chordSymbolAFontFace>MuseJazz Text</chordSymbolAFontFace>
</Style>"""


def symbols(root):
    def read(harmony):
        pitches = [
            (harmony.findtext(f"{p}/{p}-step"), int(harmony.findtext(f"{p}/{p}-alter", "0"))) for p in ("root", "bass")
        ]
        return *pitches, harmony.findtext("kind").strip()

    return Counter((bar, onset, read(harmony)) for bar, onset, _, harmony in timed_elements(root, "harmony"))


def in_other_key(song, fifths):
    """Only the symbols move, which is all that matters here."""
    for pitch in song.iter("root", "bass"):
        step, alter = pitch.find(f"{pitch.tag}-step"), pitch.find(f"{pitch.tag}-alter")
        alter = etree.SubElement(pitch, f"{pitch.tag}-alter") if alter is None else alter
        place = "FCGDAEB".index(step.text) + 7 * int(alter.text or 0) + fifths
        place += 12 * (place < -5) - 12 * (place > 11)
        step.text, alter.text = "FCGDAEB"[place % 7], str(place // 7)
    etree.strip_elements(song, "print", "defaults", "credit")
    return song


def main(source, folder):
    songs = {
        folder / f"{path.stem}{fifths:+}.musicxml": in_other_key(read_musicxml(path), fifths)
        for path in find_scores(source, held_out=True)
        for fifths in (0, -3, 3)
    }
    for path, song in songs.items():
        path.write_bytes(etree.tostring(song))
    own_files = convert(list(songs), ".mscx")
    for style in ("standard", "jazz"):
        for own in own_files if style == "jazz" else ():
            own.write_text(own.read_text(encoding="utf-8").replace("</Style>", JAZZ, 1), encoding="utf-8")
        convert(own_files, ".pdf")
        rng, totals = np.random.default_rng(0), Counter()
        for path, song in songs.items():
            truth, found = symbols(song), symbols(as_xml(notula.read(list(worn_pages(path.with_suffix(".pdf"), rng)))))
            totals.update(printed=truth.total(), read=found.total(), right=(truth & found).total())
            if "-v" in sys.argv:
                print(path.stem, list(truth - found)[:5], list(found - truth)[:5], sep="\n  ")
        print(f"{style}: {totals['right'] / totals['printed']:.1%} right", dict(totals))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
