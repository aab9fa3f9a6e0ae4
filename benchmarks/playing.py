"""The speed and memory of MIDI and audio for a long score, and Verovio's speed for the same MIDI.

python benchmarks/playing.py PIECE MINUTES    # the piece is repeated until it lasts about so long
"""

import resource
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import notula
from notula.notation.engraver import Engraver
from notula.notation.musicxml import musicxml_text
from notula.notation.playing.clock import Clock
from notula.notation.playing.performance import perform


def seconds_of(score):
    performance = perform(score)
    return Clock(performance).seconds(performance.length)


def repeated(score, times):
    parts = [replace(part, measures=part.measures * times) for part in score.parts]
    return replace(score, parts=parts, bars=score.bars * times)


def report(name, work, length):
    start = time.process_time()
    work()
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{name}: {seconds:.2f} processor seconds, {length / seconds:.0f} times real time, {peak:.0f} MB so far")


def main(piece, minutes):
    score = repeated(piece, max(1, round(60 * minutes / seconds_of(piece))))
    length = seconds_of(score)
    print(f"{len(score.notes)} notes, {length / 60:.0f} minutes")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in "mid", "wav", "mp3":
            report(suffix, lambda suffix=suffix: score.write(Path(folder, f"a.{suffix}")), length)
    report("mid by Verovio", lambda: Engraver(breaks="none").load(musicxml_text(score)).renderToMIDI(), length)


if __name__ == "__main__":
    main(notula.read(sys.argv[1]), float(sys.argv[2]))
