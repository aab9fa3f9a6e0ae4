"""Read the verses under a staff and give their syllables to its notes."""

import re

import numpy as np

from notula.reader.chords import Group
from notula.reader.marks import Scene
from notula.reader.records import Syllable
from notula.reader.text.lines import Blob, Line, TextReader
from notula.reader.text.recognise import Character
from notula.reader.text.syllables import Slot, Sung, Word, breaks, has_vowel, share_out

_DASHES = "-_\N{EN DASH}—~="
_LONGEST_HYPHEN = 1.5
_CLOSEST_VERSES = 1.4
_MOST_NOTES = 200


def find_verses(scene: Scene, staff: int, blobs: list[Blob]) -> list[Line]:
    """Among the text under a staff, the rows that are mostly lyrics, from the top."""
    middle = scene.system.staves[staff].middle
    drops = {blob: blob.y - middle((blob.left + blob.right) / 2) for blob in blobs}
    left = {blob for blob in blobs if blob.weights[0] > 0.25 * blob.weights.sum()}
    levels: list[float] = []
    while left:
        seed = max(left, key=lambda a: (sum(b.weights[0] for b in left if abs(drops[a] - drops[b]) < 0.4), -a.left))
        levels.append(drops[seed])
        left = {blob for blob in left if abs(drops[blob] - drops[seed]) > _CLOSEST_VERSES}
    rows: dict[float, list[Blob]] = {level: [] for level in sorted(levels)}
    for blob in sorted(drops, key=lambda blob: blob.left) if levels else ():
        level = min(levels, key=lambda level: abs(drops[blob] - level))
        if abs(drops[blob] - level) < (1.1 if blob.weights[0] > 0.5 * blob.weights.sum() else 0.6):
            rows[level].append(blob)
    lines = [Line(row) for row in rows.values() if sum(blob.right - blob.left for blob in row) > 3]
    return [line for line in lines if line.role == "lyric"]


def sing(scene: Scene, staff: int, verses: list[Line], reader: TextReader) -> list[Line]:
    """Returns the lines that turned out to be sung."""
    notes = _singable([group for group in scene.groups if group.event.staff == staff])[:_MOST_NOTES]
    slots, slurs = [], 0
    for group in notes:
        event = group.event
        tied = all(head.tie_in > 0.5 for head in event.heads)
        melisma = tied or slurs > 0 or bool(event.beamed_from)
        slots.append(Slot(group.last.x, 0.2 if melisma else 2.2, 2.5 if tied else 0.7 * (slurs > 0)))
        slurs = max(0, slurs + sum(1 if end == "start" else -1 for end, _ in event.slurs))
    sung_lines = []
    in_a_song = any(symbol.kind == "syllable" for symbol in scene.ledger.graph.symbols)
    for line in verses:
        _add_lone_letters(line, [slot.x for slot in slots], reader)
        words = _words(reader.read(line), reader, scene.system.staves[staff].right)
        if line.probability < 0.6 or not words:
            continue
        shares = share_out(words, slots)
        if _is_prose(words, shares, in_a_song=in_a_song):
            continue
        sung_lines.append(line)
        for blob in line.blobs:
            scene.claim(blob.left, blob.right, blob.y, 0.9)
        for sung in shares:
            event = notes[sung.note].event
            y = float(np.interp(sung.left, [blob.left for blob in line.blobs], [blob.y for blob in line.blobs]))
            symbol = scene.ledger.text(
                "syllable", sung.text, line.probability, sung.left - 0.5, sung.right + 0.5, y, line.height
            )
            event.syllables += (Syllable(len(sung_lines), sung.text, sung.hyphen, sung.held),)
            scene.ledger.link_ids(event.symbol, symbol, "syllable")
    return sung_lines


def _add_lone_letters(line: Line, notes: list[float], reader: TextReader) -> None:
    """The word "I" is too thin for the detector to call it text."""
    xs, ys = [blob.left for blob in line.blobs], [blob.y for blob in line.blobs]
    for x in notes:
        y = float(np.interp(x, xs, ys))
        if not any(blob.left - 0.3 < x < blob.right + 0.3 for blob in line.blobs) and reader.has_upright(
            x, y, line.height
        ):
            line.blobs.append(Blob(x - 0.5, x + 0.5, y, line.height, np.zeros(3)))
    line.blobs.sort(key=lambda blob: blob.left)


def _is_prose(words: list[Word], shares: list[Sung], *, in_a_song: bool) -> bool:
    """A footnote or an imprint under the last staff takes no notice of the notes."""
    if not shares:
        return True
    letters = sum(len(word.characters) for word in words)
    lost = 1 - sum(len(share.text) for share in shares) / letters
    undivided = sum(len(breaks(share.text)) for share in shares) + max(0, len(shares) - len(words))
    figures = sum(c.text.isdigit() for word in words for c in word.characters) / letters
    passed = shares[-1].note - shares[0].note + 1 - len(shares)
    divided = sum(word.hyphen or word.held for word in words) / len(words)
    return (
        lost > 0.3
        or figures > 0.08
        or (not in_a_song and divided < 0.1 and (undivided + passed) / len(shares) + 2 * lost > 0.6)
    )


def _singable(groups: list[Group]) -> list[Group]:
    """One note for each column, the upper voice's where there are two."""
    notes: list[Group] = []
    for group in (group for group in groups if group.event.heads and group.event.smallness < 0):
        if notes and group.event.x - notes[-1].event.x < 1.3 and group.side != notes[-1].side:
            notes[-1] = min(notes[-1], group, key=lambda note: note.event.top)
        else:
            notes.append(group)
    return notes


def _words(line: Line, reader: TextReader, margin: float) -> list[Word]:
    runs: list[list[Character]] = [[]]
    dashed = [False]
    for character in line.characters:
        apart = bool(runs[-1]) and character.x - runs[-1][-1].x > 1.9 * line.height
        apart |= bool(runs[-1]) and character.text.isupper() and runs[-1][-1].text.islower()
        apart |= bool(runs[-1]) and character.text.isalpha() and runs[-1][-1].text in ",;:.!?"
        if (character.text in _DASHES + " " or apart) and runs[-1]:
            runs.append([])
            dashed.append(False)
        if character.text in _DASHES:
            dashed[max(0, len(runs) - 2)] = True
        elif character.text != " ":
            runs[-1].append(character)
    words: list[Word] = []
    xs, ys = [blob.left for blob in line.blobs], [blob.y for blob in line.blobs]
    for run, after, dash in zip(runs, [*runs[1:], []], dashed, strict=True):
        text = "".join(character.text for character in run)
        if text == "." and words and after and after[0].text.islower():
            words[-1] = words[-1]._replace(hyphen=not words[-1].held)
            continue
        if after and not dash and text.isalpha() and not has_vowel(text) and after[0].x - run[-1].x < 1.4 * line.height:
            after[:0] = run  # a wide capital is no word
            continue
        if not any(map(str.isalpha, text)):
            if words and re.fullmatch(r"[,;:!?»”]+|\.", text) and run[0].x - words[-1].characters[-1].x < 2.5:
                words[-1].characters.extend(run)
            continue
        if number := re.match(r"\d+\.?", text):  # of the verse
            run = run[number.end() :]
        if text.endswith(".") and after and after[0].text.islower():  # older hyphens sit on the baseline
            run, text, dash = run[:-1], text[:-1], True
        right = after[0].x - 0.45 if after else margin
        strokes = reader.dashes(run[-1].x + 0.45, right, float(np.interp(run[-1].x, xs, ys)), line.height)
        held = max(strokes, default=0) > _LONGEST_HYPHEN
        ended = text[-1] in ",.;:!?" or (bool(after) and after[0].text.isupper() and not text.isupper())
        words.append(Word(run, (dash or bool(strokes)) and not held and not ended, held))
    return words
