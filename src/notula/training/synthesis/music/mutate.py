"""Rewrite a passage so that rare notation becomes common.

The result need not make musical sense: labels come from the engraved picture, not from the music.
"""

import numpy as np
from lxml import etree

from notula.notation.vocabulary import VALUES
from notula.training.synthesis.music.textures import cross_staves, degree, mix_beams, second_voice

Element = etree._Element

_CLEFS = [("G", 2, 0)] * 5 + [("F", 4, 0)] * 5 + [("C", 3, 0)] * 3 + [("C", 4, 0)] * 2
_CLEFS += [("C", 1, 0), ("C", 2, 0), ("G", 2, -1), ("G", 2, -1), ("G", 2, 1), ("F", 4, -1), ("F", 3, 0)]
_ACCIDENTALS = ["sharp", "flat", "natural"] * 3 + ["double-sharp", "flat-flat"]
_BEATS = [2, 2, 3, 3, 3, 4, 4, 5, 6, 6, 7, 9, 12, 12, 1, 8, 10, 11, 15]


def _xml(text: str) -> Element:
    return etree.fromstring(text)


class Mutator:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng

    def apply(self, score: Element) -> None:
        parts = score.findall("part")
        changes = (
            (0.5, self._textures),
            (0.2, self._mixed_beams),
            (0.35, self._signatures),
            (0.3, self._barlines),
            (0.25, self._shorter_values),
            (0.35, self._longer_values),
            (0.3, self._note_signs),
            (0.15, self._note_styles),
            (0.2, self._clef_changes),
            (0.2, self._grace_notes),
            (0.3, self._tuplets),
            (0.1, self._octave_lines),
            (0.25, self._staff_styles),
            (0.15, self._reversed_stems),
            (0.6 * (len(parts) == 1), self._multi_rests),
        )
        for share, change in changes:
            if self._chance(share):
                change(parts)

    def _chance(self, share: float) -> bool:
        return self.rng.random() < share

    def _some(self, parts: list[Element], path: str, share: float) -> list[Element]:
        return [element for part in parts for element in part.findall(path) if self._chance(share)]

    def _textures(self, parts: list[Element]) -> None:
        for bar in self._some(parts, "measure", 0.5):
            second_voice(bar, self.rng)
        for bar in self._some(
            [part for part in parts if part.findtext("measure/attributes/staves") == "2"], "measure", 0.15
        ):
            cross_staves(bar)

    def _mixed_beams(self, parts: list[Element]) -> None:
        for bar in self._some(parts, "measure", 0.6):
            mix_beams(bar, self.rng)

    def _signatures(self, parts: list[Element]) -> None:
        for number, row in enumerate(zip(*parts, strict=False)):
            signs = ""
            if self._chance(0.15):
                signs += f"<key><fifths>{self.rng.integers(-7, 8)}</fifths></key>"
            if self._chance(0.35) or number == 0:
                beats, unit = self.rng.choice(_BEATS), self.rng.choice([2, 4, 4, 4, 8, 8, 16])
                symbol, beats, unit = [("common", 4, 4), ("cut", 2, 2), *[("normal", beats, unit)] * 5][
                    self.rng.integers(7)
                ]
                signs += f'<time symbol="{symbol}"><beats>{beats}</beats><beat-type>{unit}</beat-type></time>'
            for bar in row if signs else ():
                etree.strip_elements(bar, "time")
                bar.insert(number == 0, _xml(f"<attributes>{signs}</attributes>"))

    def _barlines(self, parts: list[Element]) -> None:
        heavy, repeat = "<bar-style>light-heavy</bar-style>", '<repeat direction="{}"/>'.format
        forward = "<bar-style>heavy-light</bar-style>" + repeat("forward")
        ending = '<ending number="{}" type="{}"/>'.format
        patterns = [
            [("", "<bar-style>light-light</bar-style>")],
            [("", heavy)],
            [("", heavy + repeat("backward"))],
            [(forward, "")],
            [("", heavy + repeat("backward")), (forward, "")],
            *(
                [
                    (ending(1, "start"), heavy + ending(1, "stop") + repeat("backward")),
                    (ending(number, "start"), ending(number, close)),
                ]
                for number, close in ((2, "discontinue"), (2, "stop"), (self.rng.integers(2, 5), "stop"))
            ),
        ]
        rows, start = list(zip(*parts, strict=False)), int(self.rng.integers(3))
        while start < len(rows) - 1:
            for row, sides in zip(rows[start:], patterns[self.rng.integers(len(patterns))], strict=False):
                for bar in row:
                    etree.strip_elements(bar, "barline")
                    for place, location, content in zip((0, len(bar) + 1), ("left", "right"), sides, strict=True):
                        if content:
                            bar.insert(place, _xml(f'<barline location="{location}">{content}</barline>'))
            start += int(self.rng.integers(2, 6))

    def _shorter_values(self, parts: list[Element]) -> None:
        """Add a beam or flag to all short notes and rests, bar by bar."""
        for row in zip(*parts, strict=False):
            extra = int(self.rng.choice([0, 1, 1, 1, 2]))
            for value in (value for bar in row for value in bar.findall("note/type")):
                if value.text in VALUES[4:7]:
                    value.text = VALUES[min(VALUES.index(value.text) + extra, 7)]

    def _longer_values(self, parts: list[Element]) -> None:
        """Open heads, above all in chords."""
        for bar in self._some(parts, "measure", 0.6):
            longer = {"half": "whole", "quarter": str(self.rng.choice(["half", "whole"]))}
            for value in bar.findall("note/type"):
                value.text = longer.get(value.text or "", value.text)

    def _note_signs(self, parts: list[Element]) -> None:
        for note in self._some(parts, "measure/note[pitch]", self.rng.uniform(0.05, 0.3)):
            etree.strip_elements(note, "accidental")
            etree.SubElement(note, "accidental").text = str(self.rng.choice(_ACCIDENTALS))
        for note in self._some(parts, "measure/note[type]", 0.08):
            note.extend(etree.Element("dot") for _ in range(0 if note.findall("dot") else self.rng.choice([1, 1, 2])))
        for value in self._some(parts, "measure/note[rest]/type", 0.3):
            value.text = str(self.rng.choice(VALUES[:8], p=[0.03, 0.07, 0.15, 0.1, 0.1, 0.25, 0.2, 0.1]))

    def _note_styles(self, parts: list[Element]) -> None:
        styles = [
            *(f"<notations><ornaments><tremolo>{n}</tremolo></ornaments></notations>" for n in (1, 2, 3)),
            *(f"<notehead>{shape}</notehead>" for shape in ("x", "diamond")),
            "<notations><arpeggiate/></notations>",
            "<cue/>",
        ]
        for bar in self._some(parts, "measure", 0.3):
            style = styles[self.rng.integers(len(styles))]
            for note in bar.findall("note[pitch]"):
                if "tremolo" not in style or note.find("beam") is None:
                    note.append(_xml(style))

    def _clef_changes(self, parts: list[Element]) -> None:
        """Change clefs, and move the notes that follow so that they stay near the staff."""
        for part in parts:
            middles: dict[str, int] = {}  # staff -> octaves to move by
            for note in part.findall("measure/note[pitch]"):
                staff, octave = note.findtext("staff", "1"), note.find("pitch/octave")
                if octave is None:
                    continue
                unbeamed = note.findtext("beam", "begin") == "begin" and note.find("chord") is None
                if unbeamed and self._chance(0.12):
                    sign, line, shift = _CLEFS[self.rng.integers(len(_CLEFS))]
                    clef = f"<sign>{sign}</sign><line>{line}</line><clef-octave-change>{shift}</clef-octave-change>"
                    note.addprevious(_xml(f'<attributes><clef number="{staff}">{clef}</clef></attributes>'))
                    middles[staff] = {"G": 5, "F": 3, "C": 4}[sign] + shift
                if staff in middles:
                    octave.text = str(middles[staff] - (note.findtext("pitch/step", "C") in "FGAB"))

    def _grace_notes(self, parts: list[Element]) -> None:
        for note in self._some(parts, "measure/note[pitch]", 0.08):
            if note.find("chord") is not None or note.find("grace") is not None:
                continue
            count = int(self.rng.choice([1, 1, 1, 1, 2, 2, 3, 4, 7]))
            value = self.rng.choice(["eighth", "eighth", "16th", "quarter"] if count == 1 else ["16th", "32nd"])
            slash = "yes" if count == 1 and value != "quarter" and self._chance(0.6) else "no"
            place = "".join(f"<{tag}>{note.findtext(tag, '1')}</{tag}>" for tag in ("voice", "staff"))
            for i in range(count):
                octave, step = divmod(degree(note) + int(self.rng.integers(-2, 4)), 7)
                role = "begin" if i == 0 else "end" if i == count - 1 else "continue"
                note.addprevious(
                    _xml(
                        f'<note><grace slash="{slash}"/><pitch><step>{"CDEFGAB"[step]}</step>'
                        f"<octave>{octave}</octave></pitch><type>{value}</type>{place}"
                        + (f'<beam number="1">{role}</beam>' if count > 1 else "")
                        + ("<accidental>sharp</accidental>" if self._chance(0.1) else "")
                        + "</note>"
                    )
                )

    def _tuplets(self, parts: list[Element]) -> None:
        """Put a number over some beams."""
        for first in self._some(parts, "measure/note[beam='begin']", 0.25):
            notes = [first]
            for note in first.itersiblings("note"):
                notes.append(note)
                if note.findtext("beam") == "end":
                    break
            if any(note.find(tag) is not None for note in notes for tag in ("time-modification", "grace")):
                continue
            number = self.rng.choice([3, 3, 3, 3, 3, 6, 6, 5, 5, 7, 2, 4, 9, 10, 12, 8])
            ratio = f"<actual-notes>{number}</actual-notes><normal-notes>{number - 1}</normal-notes>"
            for note in notes:
                note.append(_xml(f"<time-modification>{ratio}</time-modification>"))
            style = (
                f'bracket="{self.rng.choice(["no", "no", "yes"])}" placement="{self.rng.choice(["above", "below"])}"'
            )
            first.append(_xml(f'<notations><tuplet type="start" {style}/></notations>'))
            notes[-1].append(_xml('<notations><tuplet type="stop"/></notations>'))

    def _octave_lines(self, parts: list[Element]) -> None:
        shift = '<direction><direction-type><octave-shift type="{}" size="{}"/></direction-type></direction>'
        for bar in self._some(parts, "measure", 0.2):
            notes = [n for n in bar.findall("note[pitch]") if n.findtext("staff", "1") == "1"]
            if len(notes) > 2 and notes[0].find("chord") is None:
                size = 8 if self._chance(0.9) else 15
                notes[0].addprevious(_xml(shift.format("down", size)))
                notes[-1].addnext(_xml(shift.format("stop", size)))
                for octave in (octave for note in notes for octave in note.iter("octave")):
                    octave.text = str(int(octave.text or 4) + 1 + (size == 15))

    def _staff_styles(self, parts: list[Element]) -> None:
        for opening in self._some(parts[:-1], "measure[1]/attributes[1]", 0.5):
            if opening.find("staves") is not None:
                continue
            if self._chance(0.75):
                details = f"<staff-size>{self.rng.integers(68, 90)}</staff-size>"
            else:
                details = f"<staff-lines>{self.rng.choice([1, 5])}</staff-lines>"
                for sign in opening.iter("sign"):
                    sign.text = "percussion"
            opening.append(_xml(f"<staff-details>{details}</staff-details>"))

    def _reversed_stems(self, parts: list[Element]) -> None:
        for bar in self._some(parts, "measure", 0.4):
            direction = str(self.rng.choice(["up", "down"]))
            for stem in bar.iter("stem"):
                stem.text = direction

    def _multi_rests(self, parts: list[Element]) -> None:
        """Verovio swallows the bars that a multi-bar rest covers, so empty ones are supplied."""
        if parts[0].find("measure/attributes/staves") is not None:
            return
        rest = '<note><rest measure="yes"/><duration>4</duration></note>'
        for bar in self._some(parts, "measure[note]", 0.08):
            count = int(self.rng.choice([self.rng.integers(2, 10), self.rng.integers(2, 40)]))
            style = f"<attributes><measure-style><multiple-rest>{count}</multiple-rest></measure-style></attributes>"
            for i in reversed(range(count)):
                bar.addnext(_xml(f'<measure number="0">{style * (i == 0)}{rest}</measure>'))
