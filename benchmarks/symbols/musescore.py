"""Engrave lines with MuseScore 3."""

from pathlib import Path

from music import QUARTERS, TUNINGS, Bar, Line, Note

from notula.training.musescore import convert

SPACE = 5.0  # points between staff lines
CANNOT = ("two_bar_repeats", "lettered_heads", "range_mark")

_CLEFS = {
    "treble": "<sign>G</sign><line>2</line>",
    "tenor": "<sign>G</sign><line>2</line><clef-octave-change>-1</clef-octave-change>",
    "percussion": "<sign>percussion</sign>",
    "tab": "<sign>TAB</sign><line>5</line>",
}
_SHAPE_NOTES = {"triangle": "do", "diamond": "mi", "square": "la"}
_SIGNS = {
    **{sign: f"<articulations><{sign}/></articulations>" for sign in ("staccato", "accent", "tenuto")},
    **{"": "", "fermata": "<fermata/>", "trill": "<ornaments><trill-mark/></ornaments>"},
}
_DIRECTION = '<direction placement="{}"><direction-type>{}</direction-type></direction>'.format
_STYLE = "<lastSystemFillLimit>0</lastSystemFillLimit><showFooter>0</showFooter>{}</Style>".format
_JAZZ = "<musicalSymbolFont>MuseJazz</musicalSymbolFont>"


def _midi(key: int, prefix: str = "") -> str:
    fields = {"step": "CCDDEFFGGAAB"[key % 12], "alter": int(key % 12 in (1, 3, 6, 8, 10)), "octave": key // 12 - 1}
    return "".join(f"<{prefix}{name}>{value}</{prefix}{name}>" for name, value in fields.items())


def _place(note: Note, bar: Bar, line: Line) -> str:
    if note.rest:
        return "<rest/>"
    if note.string:
        return f"<pitch>{_midi(TUNINGS[line.lines][note.string - 1] + note.fret)}</pitch>"
    middle = 27 if line.clef == "tenor" else 38 if line.lines == 1 else 34  # MuseScore keeps a lone staff's top line
    octave, letter = divmod(middle + note.step + 7 * (bar.octave // 7), 7)
    step, alter = "CDEFGAB"[letter], {"": 0, "sharp": 1, "flat": -1}[note.accidental]
    if line.clef == "percussion":
        shown = f"<display-step>{step}</display-step><display-octave>{octave}</display-octave>"
        return f"<unpitched>{shown}</unpitched>"
    return f"<pitch><step>{step}</step><alter>{alter}</alter><octave>{octave}</octave></pitch>"


def _frame(grid: str) -> str:
    strings = [(6 - i, fret.replace("o", "0")) for i, fret in enumerate(grid) if fret != "x"]
    notes = "".join(f"<frame-note><string>{s}</string><fret>{fret}</fret></frame-note>" for s, fret in strings)
    frame = f"<frame><frame-strings>6</frame-strings><frame-frets>4</frame-frets>{notes}</frame>"
    return f"<harmony><root><root-step>D</root-step></root><kind>major</kind>{frame}</harmony>"


def _notations(note: Note, bar: Bar) -> str:
    text, first = _SIGNS[note.sign], note is bar.notes[0]
    if bar.tremolo:
        text += f'<ornaments><tremolo type="{"start" if first else "stop"}">2</tremolo></ornaments>'
    if bar.notes[0].glissando:
        text += f'<slide line-type="solid" type="{"start" if first else "stop"}"/>'
    if note.string:
        text += f"<technical><string>{note.string}</string><fret>{note.fret}</fret></technical>"
    return f"<notations>{text}</notations>" if text else ""


def _note(note: Note, bar: Bar, line: Line) -> str:
    before = _DIRECTION("below", f"<dynamics><{note.dynamic}/></dynamics>") * bool(note.dynamic)
    before += _frame(note.grid) if note.grid else ""
    figures = "".join(f"<figure><figure-number>{figure}</figure-number></figure>" for figure in note.figures)
    before += f"<figured-bass>{figures}</figured-bass>" * bool(figures)
    size = ' size="cue"' * bar.cue
    text = f"{_place(note, bar, line)}<duration>{round(4 * QUARTERS[note.value] / (1 + bar.tremolo))}</duration>"
    text += f"<voice>1</voice><type{size}>{note.value.replace('longa', 'long')}</type>"
    text += (
        "<time-modification><actual-notes>2</actual-notes><normal-notes>1</normal-notes></time-modification>"
        * bar.tremolo
    )
    text += "<stem>none</stem>" * (bar.instead == "slashes")
    shape = _SHAPE_NOTES.get(note.shape, note.shape) if line.heads else note.shape
    text += f"<notehead>{shape}</notehead>" * (shape != "normal") + _notations(note, bar)
    return f"{before}<note>{text}{f'<lyric><text>{note.lyric}</text></lyric>' * bool(note.lyric)}</note>"


def _bars(bar: Bar, line: Line) -> list[str]:
    if bar.instead == "slashes":
        bar = Bar([Note(0, "quarter", shape="slash") for _ in range(4)], "slashes")
    elif bar.instead:
        rest = '<note><rest measure="yes"/><duration>16</duration></note>'
        style = f"<attributes><measure-style><multiple-rest>{bar.count}</multiple-rest></measure-style></attributes>"
        return [style * (bar.instead == "multi_rest") + rest, *[rest] * (bar.count - 1)]
    music = "".join(_note(note, bar, line) for note in bar.notes)
    if bar.octave:
        start, stop = (_DIRECTION("above", f'<octave-shift type="{t}" size="{bar.octave}"/>') for t in ("down", "stop"))
        music = start + music + stop
    if bar.jump or bar.label:
        music = _DIRECTION("above", f"<{bar.jump}/>" if bar.jump else f"<rehearsal>{bar.label}</rehearsal>") + music
    if bar.ending:
        end = '"stop"/><repeat direction="backward"/>' if bar.repeat_end else '"discontinue"/>'
        music = f'<barline location="left"><ending number="{bar.ending}" type="start"/></barline>{music}'
        music += f'<barline location="right"><ending number="{bar.ending}" type={end}</barline>'
    return [music]


def _opening(line: Line) -> str:
    beats, unit = line.metre.split("/")
    details = f"<staff-lines>{line.lines}</staff-lines>"
    for i, key in enumerate(reversed(TUNINGS[line.lines]) if line.clef == "tab" else (), 1):
        details += f'<staff-tuning line="{i}">{_midi(key, "tuning-")}</staff-tuning>'
    text = f"<attributes><divisions>4</divisions><time><beats>{beats}</beats><beat-type>{unit}</beat-type></time>"
    text += f"<clef>{_CLEFS[line.clef]}</clef><staff-details>{details}</staff-details></attributes>"
    beat = f"<beat-unit>{line.metronome.strip('.')}</beat-unit>" + "<beat-unit-dot/>" * line.metronome.count(".")
    return text + _DIRECTION("above", f"<metronome>{beat}<per-minute>96</per-minute></metronome>") * bool(
        line.metronome
    )


def _score(line: Line) -> str:
    bars = [music for bar in line.bars for music in _bars(bar, line)]
    bars[0] = _opening(line) + bars[0]
    music = "".join(f'<measure number="{i}">{bar}</measure>' for i, bar in enumerate(bars, 1))
    parts = '<part-list><score-part id="P1"><part-name/></score-part></part-list>'
    score = f'<score-partwise version="3.1">{parts}<part id="P1">{music}</part></score-partwise>'
    return f'<?xml version="1.0" encoding="UTF-8"?>{score}'


def source(lines: list[Line]) -> str:
    return "\n".join(map(_score, lines))


def engrave(lines: list[Line], folder: Path) -> list[Path]:
    """PDFs that have a page for each line. What MusicXML cannot tell MuseScore is put into its own files."""
    paths = [folder / f"{i:03}.musicxml" for i in range(len(lines))]
    for path, line in zip(paths, lines, strict=True):
        path.write_text(_score(line), encoding="utf-8")
    own_files = convert(paths, ".mscx")
    for path, line in zip(own_files, lines, strict=True):
        text = path.read_text(encoding="utf-8").replace("</Style>", _STYLE(_JAZZ * line.jazz), 1)
        if any(bar.instead == "bar_repeat" for bar in line.bars):
            text = text.replace("Rest>", "RepeatMeasure>")
        path.write_text(text, encoding="utf-8")
    return convert(own_files, ".pdf")
