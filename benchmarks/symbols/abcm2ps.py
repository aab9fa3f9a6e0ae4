"""Engrave lines with abcm2ps."""

import subprocess
from pathlib import Path

from music import QUARTERS, Bar, Line, Note

SPACE = 4.5  # points between staff lines
CANNOT = (
    *("jazz_font", "bar_repeats", "two_bar_repeats", "slashes", "double_octave_lines", "cues", "rare_drums"),
    *("shape_notes", "lettered_heads", "range_mark", "tablature", "chord_grids", "figured_bass"),
)

_CLEFS = {"treble": "treble", "tenor": "treble-8", "percussion": "perc"}
_SIGNS = {"": "", "staccato": ".", "accent": "!accent!", "tenuto": "!tenuto!", "fermata": "H", "trill": "T"}
_BEATS = {"quarter": "1/4", "quarter.": "3/8", "half": "1/2"}
_HEADER = "%abc-2.1\n%%encoding utf-8\n%%stretchlast 1\n%%partsbox 1\n%%maxshrink 1\n\n"


def _note(note: Note, bar: Bar, after_glissando: bool) -> str:
    length = f"{round(4 * QUARTERS[note.value] / (1 + bar.tremolo))}"
    if note.rest:
        return f"z{length}"
    lowered = bar.octave > 0 and note is not bar.notes[0]  # it prints a line's first note where it is written
    octave, letter = divmod(34 + note.step + 7 * lowered, 7)
    text = _SIGNS[note.sign] + f"!{note.dynamic}!" * bool(note.dynamic)
    text += "!-(!" * note.glissando + "!-)!" * after_glissando + "!trem2!" * (bar.tremolo and note is bar.notes[1])
    text += "!8va(!" * (bar.octave > 0 and note is bar.notes[0]) + "!8va)!" * (bar.octave > 0 and note is bar.notes[-1])
    text += (
        "^" if note.shape == "x" else {"": "", "sharp": "^", "flat": "_"}[note.accidental]
    )  # a drum's sharp is a cross
    return text + "CDEFGAB"[letter] + "'" * (octave - 4) + "," * (4 - octave) + length


def _bar(bar: Bar) -> str:
    text = (
        f"[{bar.ending} " * bool(bar.ending) + f"[P:{bar.label}]" * bool(bar.label) + f"!{bar.jump}!" * bool(bar.jump)
    )
    time = 0.0
    for i, note in enumerate(bar.notes):
        text += _note(note, bar, i > 0 and bar.notes[i - 1].glissando)
        time += QUARTERS[note.value]
        text += " " * (time % 1 == 0)  # a space ends a beam
    return text + f"Z{bar.count}" * bool(bar.instead) + (":|" if bar.repeat_end else "||" if bar.ending else "|")


def _tune(line: Line) -> str:
    fields = ["X:1", f"M:{line.metre}", "L:1/16", *[f"Q:{_BEATS.get(line.metronome)}=96"] * bool(line.metronome)]
    fields += [f"K:C clef={_CLEFS[line.clef]}" + " stafflines=1" * (line.lines == 1), "".join(map(_bar, line.bars))]
    fields += ["w:" + " ".join(note.lyric for note in line.notes)] * any(note.lyric for note in line.notes)
    return "\n".join(fields) + "\n\n"


def source(lines: list[Line]) -> str:
    return _HEADER + "".join(map(_tune, lines))


def engrave(lines: list[Line], folder: Path) -> list[Path]:
    """PDFs that have a page for each line."""
    (folder / "tunes.abc").write_text(source(lines), encoding="utf-8")
    for command in (["abcm2ps", "-1", "tunes.abc", "-O", "tunes.ps"], ["ps2pdf", "tunes.ps"]):
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return [folder / "tunes.pdf"]
