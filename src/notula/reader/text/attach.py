"""Decide what each line of text on a page is, and attach it to the music."""

import re

import numpy as np

from notula.notation.instruments import is_instrument
from notula.reader.marks import Scene
from notula.reader.records import SeenSystem
from notula.reader.text.chord_names import place_chord_names
from notula.reader.text.lines import Blob, Line, TextReader, find_blobs, gather
from notula.reader.text.lyrics import find_verses, sing
from notula.reader.text.terms import is_instruction, metronome, tidy

_FARTHEST_ABOVE, _FARTHEST_BELOW = 9.0, 8.0  # from a staff's middle, for words that speak to the player
_MOST_HEADINGS = 4
_LONGEST_ADVICE = 22.0
_LEGIBLE = 0.75
_OTHER_CREDIT = re.compile(r"(?i)\b(arr|trans?cr|edit|rev|bearb|finger|lyrics)|#")


def attach_text(scenes: list[Scene], systems: list[SeenSystem], reader: TextReader) -> None:
    blobs = find_blobs(scenes[0].findings)
    taken = place_chord_names(_by_system(scenes, blobs), reader)
    blobs = [blob for blob in blobs if blob not in taken]
    for scene, below in zip(scenes, [*scenes[1:], None], strict=True):
        blobs = _lyrics(scene, below, blobs, reader)
    for (scene, own), system in zip(_by_system(scenes, blobs).items(), systems, strict=True):
        edge = min(staff.left for staff in scene.system.staves)
        top, bottom = scene.system.staves[0], scene.system.staves[-1]
        before = [b for b in own if b.right < edge + 0.5 and top.middle(edge) - 3 < b.y < bottom.middle(edge) + 3]
        _part_names(scene, system, gather(before, 1.5), reader)
        opening = any(bar.metres for bar in system.bars[:1])
        headings = []
        for line in gather([blob for blob in own if blob not in before], 1.4):
            height = top.middle(line.left) - line.y
            centred = abs(line.left + line.right - top.left - top.right) < 0.16 * (top.right - top.left)
            credit = opening and height > 4.5 and abs(line.right - top.right) < 5 and scene is scenes[0]
            credit = credit and not is_instruction(reader.read(line).text)
            if height > _FARTHEST_ABOVE or credit or (opening and centred and height > 5 and line.height > 1.4):
                headings.append(line)
            elif (
                scene is scenes[-1]
                and line.y > bottom.middle(line.left) + 3
                and line.right - line.left > _LONGEST_ADVICE
            ):
                continue  # an imprint or a footnote
            elif line.y < bottom.middle(line.left) + _FARTHEST_BELOW and line.right > edge + 1:
                _words(scene, line, reader)
        if opening or (scene is scenes[0] and scene.ledger.page.number == 1):
            _headings(scene, system, headings, reader)


def _by_system(scenes: list[Scene], blobs: list[Blob]) -> dict[Scene, list[Blob]]:
    nearest: dict[Scene, list[Blob]] = {scene: [] for scene in scenes}
    for blob in blobs:
        nearest[min(scenes, key=lambda scene: _distance(scene, blob))].append(blob)
    return nearest


def _distance(scene: Scene, blob: Blob) -> float:
    top, bottom = scene.system.staves[0], scene.system.staves[-1]
    aside = max(top.left - blob.right - 20, blob.left - top.right, 0)
    # Words between two systems more often head the lower one.
    return aside + max(0.8 * (top.middle(blob.left) - blob.y), blob.y - bottom.middle(blob.left), 0)


def _lyrics(scene: Scene, below: Scene | None, blobs: list[Blob], reader: TextReader) -> list[Blob]:
    """Sing the verses under each staff. Returns the blobs that are left."""
    staves = scene.system.staves
    for number, (staff, lower) in enumerate(
        zip(staves, [*staves[1:], below.system.staves[0] if below else None], strict=True)
    ):
        floor = lower if lower and lower.middle(staff.left) > staff.middle(staff.left) else None
        under = [
            blob
            for blob in blobs
            if staff.left < blob.right and blob.left < staff.right and 2.3 < blob.y - staff.middle(blob.left) < 24
            if not floor or blob.y < floor.middle(blob.left) - 2.3
        ]
        verses: list[Line] = []
        reach = 9.0
        for verse in find_verses(scene, number, under):
            drop = verse.blobs[0].y - staff.middle(verse.left)
            heads_next = (
                lower
                and not verses
                and number == len(staves) - 1
                and 0 < lower.middle(verse.left) - verse.blobs[0].y < 0.75 * drop
            )
            if drop < reach and not heads_next:
                verses.append(verse)
                reach = drop + 4.5
        if verses:
            verses = sing(scene, number, verses, reader)
            blobs = [blob for blob in blobs if not any(blob in verse.blobs for verse in verses)]
    return blobs


def _enter(scene: Scene, kind: str, line: Line, text: str) -> None:
    scene.ledger.text(kind, text, line.probability, line.left, line.right, line.y, line.height)


def _part_names(scene: Scene, system: SeenSystem, lines: list[Line], reader: TextReader) -> None:
    staves = scene.system.staves
    for line in sorted(lines, key=lambda line: (line.y, line.left)):
        if reader.read(line).probability > _LEGIBLE and sum(map(str.isalpha, line.text)):
            distances = [abs(staff.middle(line.left) - line.y) for staff in staves]
            # A name halfway between two staves is that of both.
            for staff in np.flatnonzero(np.array(distances) < 1.6 * min(distances) + 0.1).tolist():
                system.names[staff] = f"{system.names.get(staff, '')} {line.text}".strip(" [{(|<]")
            _enter(scene, "part_name", line, line.text)
    if len(staves) == 1 or (len(staves) == 2 and system.braced[0] > 0.5):
        # A piece's number, or "Trio", stands where a name would.
        system.names = {staff: name for staff, name in system.names.items() if is_instrument(name)}


def _words(scene: Scene, line: Line, reader: TextReader) -> None:
    staff, above = owner = scene.owner(line.left, line.y, lean=0.55)
    own = scene.system.staves[staff]
    if abs(own.middle(line.left) - line.y) < 1.5 or line.right - line.left < 1.0:
        return
    marks = [
        d
        for d in scene.symbols
        if d.probability > 0.6
        and abs(d.y - line.y) < 1
        and d.kind in ("dynamic", "pedal_down", "trill", "fingering", "tuplet_digit", "octave_8", "ending_start")
    ]
    if sum(max(0, min(d.box[2], line.right) - max(d.box[0], line.left)) for d in marks) > 0.55 * (
        line.right - line.left
    ):
        return
    reader.read(line)
    line.characters = [
        c for c in line.characters if not any(d.kind == "dynamic" and d.box[0] < c.x < d.box[2] for d in marks)
    ]
    text, pace = metronome(line, reader)
    x = line.left + 0.6
    if pace:
        scene.place(x, owner, "metronome", pace)
        _enter(scene, "metronome", line, pace)
    if re.fullmatch(r"[A-Z]", text) and above and staff == 0 and line.probability > 0.9 and line.height > 1.15:
        scene.place(line.right, owner, "rehearsal", text)
        _enter(scene, "rehearsal", line, text)
    elif line.probability > _LEGIBLE and (text := tidy(text)):
        scene.place(x, owner, "words", text)
        _enter(scene, "words", line, text)


def _headings(scene: Scene, system: SeenSystem, lines: list[Line], reader: TextReader) -> None:
    """The title is the largest line near the middle, and the composer the lowest name at the right."""
    top = scene.system.staves[0]
    width = top.right - top.left
    lines = gather(
        sorted((blob for line in lines for blob in line.blobs), key=lambda blob: blob.left), 3.5
    )  # titles are widely spaced
    middle = [line for line in lines if abs(line.left + line.right - top.left - top.right) < 0.35 * width]
    right = [line for line in lines if line not in middle and line.right > top.right - 0.12 * width]
    right = [
        line
        for line in sorted(right, key=lambda line: -line.y)[:_MOST_HEADINGS]
        if not _OTHER_CREDIT.search(reader.read(line).text)
    ]
    for kind, candidates in (
        ("title", sorted(middle, key=lambda line: -line.height)),
        ("composer", right),
    ):
        for line in candidates[:_MOST_HEADINGS]:
            text = reader.read(line).text
            if kind == "composer":
                text = re.split(r"(?i)[ ,.]*\b(op|opus|bwv|kv?|hob)\b\.? ?\d", text)[0]
                text = re.sub(r"(?i)^.*\b(by|von|par)\b:? *|^(music|musik|musique)( de)?:? *", "", text)
            if line.probability > _LEGIBLE and sum(map(str.isalpha, text)) > 2:
                setattr(system, kind, text)
                _enter(scene, kind, line, text)
                break
