"""Small pages for tests, engraved from Humdrum kern."""

import numpy as np

from notula.training.synthesis.drawing.printing import print_sheet
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.truth import read_outputs, true_output

STYLE = {"font": "Leipzig", "pageWidth": 1700, "spacingLinear": 0.25, "spacingNonLinear": 0.6, "spacingStaff": 12}
STYLE |= {"spacingSystem": 10, "leftMarginAccid": 1.0, "leftMarginNote": 1.0, "rightMarginAccid": 0.5}


def kern(*spines, opening="*clefG2;*k[];*M4/4"):
    """A single line of music from tokens separated by semicolons, or rows whose spines are separated by commas."""
    rows = [row.strip() for text in spines for row in text.split(";") if row.strip()]
    if not rows[0].startswith("**"):
        rows = ["**kern", *opening.split(";"), *rows]
    rows.append(",".join(["*-"] * (rows[-1].count(",") + 1)))
    return "\n".join(row.replace(",", "\t").replace("FERMATA", ";") for row in rows) + "\n"


def sheets(music, **options):
    return [draft.finish() for draft in engrave(music, np.random.default_rng(1), **STYLE | options)]


def from_symbols(music, **options):
    """The reading that a perfect detector would give."""
    return read_outputs([true_output(sheet) for sheet in sheets(music, **options)])


def page(music, space=14.0, **options):
    return print_sheet(sheets(music, **options)[0], np.random.default_rng(0), space=space)


def timed(score):
    """The notes as "pitch@onset+duration"."""
    return sorted(f"{note.pitch}@{note.onset}+{note.duration}" for note in score.notes)


def pitches(score):
    return " ".join(note.pitch for note in score.notes)


PIANO = "**kern,**kern;*part1,*part1;*staff2,*staff1;*clefF4,*clefG2;*k[],*k[];"
TUNE = kern(
    "=1;4c;4e;8gL;8fJ;4e;=2;4.d;8e;4f#;4g;=3;2a;8b-L;8aJ;4g;=4;4f;4r;4d;4e;=5;8cL;8dJ;8eL;8fJ;2g;=6;4a;4cc;4b;4g",
    "=7;4.f;8e;4d;4B;=8;2c;4e;4g;=9;4cc;8ddL;8ccJ;4b;4a;=10;2g;4r;4e;=11;4f;4d;4e;4c;=12;2d;2G;=13;1c;==",
)
