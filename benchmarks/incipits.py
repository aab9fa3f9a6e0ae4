"""Make up melodies that look like PrIMuS's incipits, as MEI files for `notula staff dataset`.

    python benchmarks/incipits.py FOLDER COUNT [--seed N]

Scores of the last two centuries seldom have what opens an old part: C clefs on every line, long rests with
their numbers, breves, and a last bar that stops short. The melodies are written in Plaine & Easie, as PrIMuS's were.
"""

import argparse
import json
import random
from fractions import Fraction
from pathlib import Path

import verovio
from lxml import etree

MEI = "{http://www.music-encoding.org/ns/mei}"
A_FILE = 25  # incipits

# Each table gives how often its entries are drawn.
CLEFS = {"G-2": 5, "C-1": 6, "F-4": 3, "C-3": 3, "C-4": 3, "G-1": 1.5, "C-2": 1.5, "F-3": 1.5, "C-5": 1, "F-5": 1}
FIFTHS = {0: 5, 1: 4, 2: 4, 3: 3, 4: 2, 5: 1, 6: 0.5, 7: 0.4, -1: 4, -2: 4, -3: 4, -4: 2, -5: 1, -6: 0.5}
USUAL_METRES = ["c", "c/", "2/4", "3/4", "3/8", "6/8", "4/4", "2/2", "3/2", "6/4", "12/8", "9/8"]
RARE_METRES = "1/2 1/4 2/1 2/8 3/1 4/1 4/2 4/8 5/4 5/8 6/2 6/16 7/4 8/4 8/8 9/4 9/16 12/4 12/16"
METRES = dict.fromkeys(USUAL_METRES, 3.5) | dict.fromkeys(RARE_METRES.split(), 1)

# Lengths in quarter notes, and their codes.
PLAIN = {16: "0", 8: "9", 4: "1", 2: "2", 1: "4", 0.5: "8", 0.25: "6", 0.125: "3", 0.0625: "5"}
CODES = {Fraction(length): code for length, code in PLAIN.items()}
CODES |= {length * Fraction(3, 2): f"{code}." for length, code in CODES.items() if 0.25 <= length <= 8}
CODES |= {Fraction(7, 4): "4..", Fraction(7, 8): "8.."}
CLEF_NOTES = {"G": 32, "F": 24, "C": 28}  # in steps from C0


def draw(rng, table):
    return rng.choices(list(table), list(table.values()))[0]


def rhythm(rng, length, pace):
    """Lengths that fill this time, most of them about as long as `pace`."""
    if length in CODES and (length <= Fraction(1, 16) or rng.random() < 0.65 * pace / length):
        return [length]
    if length.numerator % 3 == 0 and length / 3 in CODES:
        parts = rng.choice([[length / 3] * 3, [length * 2 / 3, length / 3]])
    elif length not in CODES and length.numerator % 2:
        parts = [length - Fraction(1, length.denominator), Fraction(1, length.denominator)]
    elif length * 3 / 4 in CODES and length / 4 in CODES and length <= 4 * pace and rng.random() < 0.25:
        last = length / 8 if length * 7 / 8 in CODES and rng.random() < 0.15 else length / 4
        return [length - last, last]
    elif length / 2 >= Fraction(1, 16):
        parts = [length / 2] * 2
    else:
        return [length]
    return [own for part in parts for own in rhythm(rng, part, pace)]


class Melody:
    def __init__(self, rng, clef):
        self.rng = rng
        self.middle = CLEF_NOTES[clef[0]] + 2 * (3 - int(clef[2]))
        self.step = rng.randint(-4, 5)  # above the middle line
        self.beamed = rng.random() < 0.7  # singers' parts have flags
        self.tied = False

    def pitch(self, length):
        accidental = ""
        if not self.tied:
            self.step = max(-9, min(self.step + round(self.rng.gauss(-0.15 * self.step, 2.2)), 11))
            accidental = self.rng.choice("xbn") if self.rng.random() < 0.07 else ""
        octave, letter = divmod(self.middle + self.step, 7)
        marks = "'" * (octave - 3) if octave > 3 else "," * (4 - octave)
        return f"{marks}{CODES[length]}{accidental}", "CDEFGAB"[letter]

    def event(self, length, may_tie):
        if not self.tied and length <= 4 and self.rng.random() < 0.12:
            return CODES[length] + ("(-)" if length >= 1 and self.rng.random() < 0.15 else "-")
        grace = ""
        if not self.tied and length >= Fraction(1, 2) and self.rng.random() < 0.04:
            grace = self.graces()
        start, letter = self.pitch(length)
        if length >= 1 and self.rng.random() < 0.05:
            letter = f"({letter})"
        self.tied = may_tie and self.rng.random() < 0.1
        return grace + start + letter + "+" * self.tied

    def graces(self):
        if self.rng.random() < 0.7:
            return "q" + "".join(self.pitch(Fraction(self.rng.choice([1, 0.5, 0.5, 0.25]))))
        length = Fraction(self.rng.choice([0.25, 0.125]))
        return "qq{" + "".join("".join(self.pitch(length)) for _ in range(self.rng.randint(2, 3))) + "}r"

    def bar(self, lengths, last):
        text, run = "", []
        for place, length in enumerate(lengths, 1):
            event = self.event(length, may_tie=(length >= 1 or place == len(lengths)) and not last)
            joins = self.beamed and length < 1 and "-" not in event and "q" not in event
            if not joins or len(run) >= self.rng.choice([2, 3, 4, 4, 6]):
                text += beam(run)
                run = []
            if joins:
                run.append(event)
            else:
                text += event
        return text + beam(run)


def beam(run):
    return "{" + "".join(run) + "}" if len(run) > 1 else "".join(run)


def long_rest(rng):
    return f"={rng.randint(1, rng.choice([9, 9, 30, 99, 99, 240]))}"


def incipit(rng):
    clef, fifths, metre = (draw(rng, table) for table in (CLEFS, FIFTHS, METRES))
    key = "x" + "FCGDAEB"[:fifths] if fifths > 0 else "b" + "BEADGCF"[:-fifths] if fifths else ""
    beats, unit = (4, 4) if metre[0] == "c" else map(int, metre.split("/"))
    length = Fraction(4 * beats, unit)
    pace = max(length / 8, Fraction(4, unit) * Fraction(rng.choice([0.25, 0.5, 0.5, 1, 1, 2])))
    melody, bars, notes = Melody(rng, clef), [], rng.randint(8, 18)
    while notes > 0:
        if not melody.tied and rng.random() < (0.1 if bars else 0.55):
            bars.append(long_rest(rng))
        lengths = rhythm(rng, length, pace)[: notes + 2]
        notes -= len(lengths) + 1
        bars.append(melody.bar(lengths, last=notes <= 0))
    return {"clef": clef, "keysig": key, "timesig": metre, "data": "/".join(bars) + rng.choice(["", "/"])}


def write(path, incipits, toolkit, rng):
    """One movement for each incipit."""
    whole = None
    for fields in incipits:
        toolkit.loadData(json.dumps(fields))
        mei = etree.fromstring(toolkit.getMEI().encode())
        for rest in mei.iter(f"{MEI}mRest"):
            if rng.random() < 0.6:  # PrIMuS also numbers a rest of one bar
                rest.tag = f"{MEI}multiRest"
                rest.set("num", "1")
        if whole is None:
            whole = mei
        else:
            whole.find(f".//{MEI}body").extend(mei.iter(f"{MEI}mdiv"))
    path.write_bytes(etree.tostring(whole))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    options.folder.mkdir(parents=True)
    generator = random.Random(options.seed)
    verovio.enableLog(verovio.LOG_OFF)
    engraver = verovio.toolkit()
    engraver.setOptions({"inputFrom": "pae", "breaks": "none"})
    for first in range(0, options.count, A_FILE):
        own = [incipit(generator) for _ in range(min(A_FILE, options.count - first))]
        write(options.folder / f"incipits-{options.seed}-{first}.mei", own, engraver, generator)
