"""Record the sampled sounds that Notula ships, from a General MIDI sound font. Needs FluidSynth and the test extra.

python tools/make_sounds.py /usr/share/sounds/sf3/MuseScore_General_Lite.sf3
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import mido
import numpy as np
import soundfile

from notula.notation.audio.sampler import FOLDER, RATE

# By General MIDI program, the lowest and highest key. Programs that are not here borrow from their family.
STRUCK = {1: (24, 105), 7: (30, 90), 25: (40, 84), 34: (28, 60), 47: (28, 100), 48: (38, 58)}
SUSTAINED = {20: (30, 94), 41: (56, 100), 42: (50, 86), 43: (38, 78), 44: (29, 61), 57: (54, 86), 58: (38, 74)}
SUSTAINED |= {59: (28, 64), 61: (38, 78), 65: (57, 85), 66: (50, 82), 67: (45, 77), 68: (38, 70), 69: (59, 91)}
SUSTAINED |= {70: (53, 81), 71: (35, 75), 72: (40, 92), 73: (75, 107), 74: (58, 98), 75: (61, 97)}
DRUM_KEYS = range(35, 82)
PIANO, DRUMS = 1, 0
GAP = 2.0  # seconds between two notes, in which the first dies away
LEVEL = 0.3  # the root mean square of an instrument's notes as they begin, so that all are equally loud
SILENT = 0.004  # of a note's peak; its tail is cut off there


def record(font, program, keys, seconds):
    """Each key's note, dry and in mono."""
    channel = 9 if program == DRUMS else 0
    track = mido.MidiTrack([mido.Message("program_change", channel=channel, program=max(program - 1, 0))])
    for number, key in enumerate(keys):  # at mido's default tempo a second has 960 ticks
        track.append(
            mido.Message("note_on", channel=channel, note=key, velocity=90, time=int(960 * GAP * bool(number)))
        )
        track.append(mido.Message("control_change", channel=channel, control=120, time=int(960 * seconds)))
    track.append(mido.MetaMessage("end_of_track", time=int(960 * GAP)))
    with tempfile.TemporaryDirectory() as folder:
        midi, wave = Path(folder, "notes.mid"), Path(folder, "notes.wav")
        mido.MidiFile(tracks=[track]).save(midi)
        options = ["-niq", "-R0", "-C0", "-O", "float", "-r", str(RATE), "-o", "synth.dynamic-sample-loading=1"]
        subprocess.run(["fluidsynth", *options, "-F", wave, font, midi], check=True)
        samples = soundfile.read(wave, dtype="float32")[0].mean(axis=1)
    starts = [round(number * (seconds + GAP) * RATE) for number in range(len(keys))]
    return [trimmed(samples[start : start + round((seconds - 0.02) * RATE)]) for start in starts]


def trimmed(note):
    audible = np.flatnonzero(np.abs(note) > SILENT * np.abs(note).max())
    return note[audible[0] : audible[-1]].copy()


def faded(note):
    length = len(note) // 4
    note[-length:] *= np.linspace(1, 0, length)
    return note


def main(font):
    index = {}
    for program, (lowest, highest) in {DRUMS: (0, 0), **STRUCK, **SUSTAINED}.items():
        keys = DRUM_KEYS if program == DRUMS else range(lowest, highest + 1, 3 if program == PIANO else 4)
        sustains = program in SUSTAINED
        notes = record(font, program, keys, 6 if program == PIANO else 1.5 if sustains else 2.5)
        level = np.median([np.sqrt(np.mean(note[: RATE // 4] ** 2)) for note in notes])
        samples = np.concatenate(notes if sustains else [faded(note) for note in notes])
        peak = np.abs(samples).max() / 0.9
        with soundfile.SoundFile(FOLDER / f"{program}.ogg", "w", RATE, 1, compression_level=0.65) as file:
            for block in np.array_split(samples / peak, len(notes)):
                file.write(block)
        gain = round(float(peak / level * LEVEL * (0.5 if program == DRUMS else 1)), 3)
        index[program] = {"sustains": sustains, "gain": gain, "keys": list(keys), "lengths": list(map(len, notes))}
    rows = ",\n".join(f'"{program}": {json.dumps(entry)}' for program, entry in index.items())
    (FOLDER / "index.json").write_text(f"{{\n{rows}\n}}\n")


if __name__ == "__main__":
    main(sys.argv[1])
