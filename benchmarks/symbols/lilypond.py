"""Engrave lines with LilyPond."""

import subprocess
from pathlib import Path

from music import QUARTERS, TUNINGS, Bar, Line, Note

SPACE = 5.0  # points between staff lines
CANNOT = ("jazz_font",)

_DURATIONS = {
    "longa": r"\longa",
    "breve": r"\breve",
    "whole": "1",
    "half": "2",
    "quarter": "4",
    "eighth": "8",
    "16th": "16",
}
_CLEFS = {"treble": "treble", "tenor": '"treble_8"', "percussion": "percussion"}
_MIDDLE = {"treble": 34, "tenor": 27, "percussion": 28}  # the degree on the middle line, from the lowest C
_STYLES = {"x": "cross", "circle-x": "xcircle", "diamond": "diamond", "triangle": "triangle", "slash": "slash"}
_EVENT = "#(make-music '{} 'length (ly:make-moment {}) 'slash-count 1)".format
_INSTEAD = {
    "slashes": " ".join([_EVENT("RepeatSlashEvent", "1/4")] * 4),
    "bar_repeat": _EVENT("PercentEvent", 1),
    "two_bar_repeat": _EVENT("DoublePercentEvent", 2),
}
_HEADER = r"""\version "2.22.0"
\paper { indent = 0 ragged-right = ##f print-page-number = ##f tagline = ##f }
\layout { \context { \Score skipBars = ##t \override NonMusicalPaperColumn.line-break-permission = ##f } }
"""


def _octaves(octave: int) -> str:
    return "'" * (octave - 3) + "," * (3 - octave)


def _pitch(note: Note, bar: Bar, line: Line) -> str:
    if note.string:
        return _midi(TUNINGS[line.lines][note.string - 1] + note.fret)
    octave, letter = divmod(_MIDDLE[line.clef] + note.step + 7 * (bar.octave // 7), 7)
    return "cdefgab"[letter] + {"": "", "sharp": "is", "flat": "es"}[note.accidental] + _octaves(octave)


def _midi(key: int) -> str:
    return ["c", "cis", "d", "dis", "e", "f", "fis", "g", "gis", "a", "ais", "b"][key % 12] + _octaves(key // 12 - 1)


def _note(note: Note, bar: Bar, line: Line) -> str:
    if note.rest:
        return "r" + _DURATIONS[note.value]
    text = _pitch(note, bar, line) + _DURATIONS[note.value]
    if note.shape in _STYLES and line.heads != "shapes":
        text = rf"\tweak style #'{_STYLES[note.shape]} {text}"
    text += "".join(
        f"\\{word}" for word in (note.sign, note.dynamic, "glissando" * note.glissando, note.string) if word
    )
    return text + (rf'^\markup \fret-diagram-terse "{";".join(note.grid)};"' if note.grid else "")


def _bar(bar: Bar, before: Bar, line: Line) -> str:
    music = _INSTEAD.get(bar.instead) or " ".join(_note(note, bar, line) for note in bar.notes) or f"R1*{bar.count}"
    if bar.tremolo:
        music = rf"\repeat tremolo 8 {{ {' '.join(_pitch(note, bar, line) + '16' for note in bar.notes)} }}"
    if bar.cue:
        music = rf"\new CueVoice {{ {music} }}"
    if bar.octave:
        music = rf"\ottava #{bar.octave // 7} {music} \ottava #0"
    commands = "(volta #f) " * bool(before.ending) + "end-repeat " * before.repeat_end
    commands += f'(volta "{bar.ending.replace(",", "., ")}.")' * bool(bar.ending)
    mark = rf"\box \bold {bar.label}" if bar.label else rf'\musicglyph "scripts.{bar.jump}"' if bar.jump else ""
    return (
        rf"\set Score.repeatCommands = #'({commands}) " * bool(commands)
        + rf"\mark \markup {mark} " * bool(mark)
        + music
    )


def _opening(line: Line) -> str:
    beats, unit = line.metre.split("/")
    text = rf"\compoundMeter #'(({beats.replace('+', ' ')} {unit}))" if "+" in beats else rf"\time {line.metre}"
    text += {"": "", "shapes": r" \aikenHeads", "letters": r" \easyHeadsOn"}[line.heads]
    if line.metronome:
        text += rf" \tempo {_DURATIONS[line.metronome.strip('.')]}{'.' * line.metronome.count('.')} = 96"
    return text if line.clef == "tab" else rf"\clef {_CLEFS[line.clef]} {text}"


def _score(line: Line) -> str:
    if line.clef == "tab":
        strings = " ".join(map(_midi, reversed(TUNINGS[line.lines])))
        staff = rf"TabStaff \with {{ stringTunings = \stringTuning <{strings}> }}"
    else:
        extra = r"\consists Ambitus_engraver" * line.range_mark
        staff = rf"Staff \with {{ \override StaffSymbol.line-count = #{line.lines} {extra} }}"
    bars = "\n".join(_bar(bar, before, line) for before, bar in zip([Bar(), *line.bars], line.bars, strict=False))
    more = ""
    if any(note.lyric for note in line.notes):
        more = rf"\addlyrics {{ {' '.join(note.lyric for note in line.notes)} }}"
    if any(note.figures for note in line.notes):
        stacks = (f"<{' '.join(map(str, note.figures)) or '_'}>{int(4 / QUARTERS[note.value])}" for note in line.notes)
        more = rf"\figures {{ {' '.join(stacks)} }}"
    return rf"\bookpart {{ \score {{ << \new {staff} {{ {_opening(line)} {bars} }} {more} >> }} }}"


def source(lines: list[Line]) -> str:
    return _HEADER + "\n".join(map(_score, lines))


def engrave(lines: list[Line], folder: Path) -> list[Path]:
    """PDFs that have a page for each line."""
    (folder / "lines.ly").write_text(source(lines), encoding="utf-8")
    subprocess.run(["lilypond", "-dno-point-and-click", "lines.ly"], cwd=folder, capture_output=True, check=True)
    return [folder / "lines.pdf"]
