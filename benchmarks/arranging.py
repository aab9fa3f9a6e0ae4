"""Transposing, parting the voices, printing and playing, over the readings of a folder of pieces.

python benchmarks/arranging.py FOLDER    # needs the evaluate and audio extras
"""

import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import pypdfium2
import soundfile

import notula
from notula import evaluation
from notula.notation.intervals import parse_interval

INTERVALS = ("M2", "m3")  # each is tried both ways


def without_stems(score):
    """All that is written, as plain values. Stems are left out, since transposing turns them by rule."""
    return [
        (measure.key, measure.clefs, measure.directions, [chord_values(chord) for chord in measure.chords])
        for part in score.parts
        for measure in part.measures
    ]


def chord_values(chord):
    heads = [(head.pitch, head.accidental, head.sound, head.tie_start, head.tie_stop) for head in chord.heads]
    return chord.onset, chord.duration, chord.voice, chord.beams, chord.marks, chord.lyrics, chord.slurs, heads


def sounding(score):
    return [
        (index, chord.onset, head.pitch.midi + part.transposition[1], head.unpitched or not part.program)
        for part in score.parts
        for index, measure in enumerate(part.measures)
        for chord in measure.chords
        for head in chord.heads
    ]


def check_transposing(score, counts):
    original, before = without_stems(score), sounding(score)
    for there, back in [pair for name in INTERVALS for pair in ((name, f"-{name}"), (f"-{name}", name))]:
        interval, moved = parse_interval(there), score.arranged(transpose=there)
        expected = [(bar, onset, key + interval.semitones * (not drum), drum) for bar, onset, key, drum in before]
        returned = moved.arranged(transpose=back)
        keys = [key for part in score.parts if part.program for key in part.keys_in_force()]
        group = "past seven signs" if any(abs(key + interval.fifths) > 7 for key in keys) else "within seven signs"
        counts[f"transpositions {group}"] += 1
        counts[f"transpositions {group}: exact"] += sounding(moved) == expected and sounding(returned) == before
        counts[f"transpositions {group}: back the same"] += without_stems(returned) == original


def timed(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def check_printing(score, folder, counts):
    counts["seconds printing"] += timed(lambda: score.write(folder / "a.pdf"))
    counts["pages printed"] += len(pypdfium2.PdfDocument(folder / "a.pdf"))
    score.write(folder / "a.musicxml")
    notula.read(folder / "a.pdf").write(folder / "b.musicxml")
    edits, symbols = evaluation.compare(folder / "a.musicxml", folder / "b.musicxml").counts["notes"]
    counts.update({"edits in reading back": edits, "symbols in reading back": symbols})


def check_playing(score, folder, counts):
    for suffix in "mid", "wav", "mp3":
        counts[f"seconds making {suffix}"] += timed(lambda suffix=suffix: score.write(folder / f"a.{suffix}"))
    counts["seconds of audio"] += soundfile.info(folder / "a.wav").duration


def check_voices(score, counts):
    counts["pieces"] += 1
    counts["pieces whose voices keep every pitch"] += set(sounding(score.arranged(voices=True))) == set(sounding(score))


def main(pieces):
    warnings.simplefilter("ignore")
    counts = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for path in sorted(path for path in pieces.rglob("*") if path.suffix in (".pdf", ".jpg", ".png")):
            try:
                score = notula.read(path)
            except notula.InputError as error:
                print(error)
                continue
            check_transposing(score, counts)
            check_voices(score, counts)
            check_printing(score, Path(scratch), counts)
            check_playing(score, Path(scratch), counts)
    for name, value in sorted(counts.items()):
        print(f"{name}: {value:g}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
