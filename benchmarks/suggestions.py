"""How often the right mend is among the suggestions, for the bars of real pages that have one error.

python benchmarks/suggestions.py FOLDER [-v]    # each image has a .musicxml of the same name beside it

A bar has one error if, whatever that does to the later onsets, one note or rest is wrong, missing or too many, or one
chord has a wrong value, or one accidental is wrong. A suggestion is right if the bar is then wholly right.
"""

import sys
from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

from notula.batch.inputs import readable_files
from notula.corrections.apply import apply
from notula.corrections.suggestions import suggest
from notula.notation.musicxml_input import read_musicxml
from notula.reader import pipeline
from notula.reader.interpret.measures import fill_parts
from notula.reader.recognise.files import list_pages
from notula.reader.recognise.recogniser import recognise_print
from notula.training.compare import as_xml, bar_contents


def one_error(true, found):
    """Its kind, or nothing if the bar has none or several. A note is its onset, name, alteration and length."""
    true_notes, found_notes = (Counter(note[1:] for note in bar) for bar in (true, found))
    missing, extra = list((true_notes - found_notes).elements()), list((found_notes - true_notes).elements())
    if len(missing) + len(extra) == 1:
        return "missing" if missing else "too many"
    if not missing or len(missing) != len(extra):
        return None

    def alike(*fields):
        """In these of name, alteration and length."""
        return len({tuple(sorted(tuple(note[i] for i in fields) for note in side)) for side in (missing, extra)}) == 1

    def single(*fields):
        return all(len({tuple(note[i] for i in fields) for note in side}) == 1 for side in (missing, extra))

    if alike(0, 1) and single(2) and len({note[0] for note in found - true if note[1:] in extra}) == 1:
        return "value"
    if alike(0, 2) and single(0, 1):
        return "accidental"
    return "pitch" if len(missing) == 1 and alike(2) else None


def trials(pages, truth):
    """For each bar with one error: its kind, whether it is flagged, whether a suggestion mends it, and details."""
    cache = {}
    frame = pipeline.decide_frame(pages)
    settled = list(pipeline.settle_bars(frame, cache))
    chords = fill_parts(frame, settled, lambda page, symbol: symbol).chords
    owners = [own for own in settled for _ in own.bars]
    true, found = bar_contents(truth), bar_contents(as_xml(pipeline.interpret(pages, cache=cache)))
    for _, true_start, true_stop, start, stop in SequenceMatcher(None, true, found, autojunk=False).get_opcodes():
        if true_stop - true_start != stop - start:
            continue
        for wanted, index in zip(true[true_start:true_stop], range(start, stop), strict=True):
            if not (kind := one_error(wanted, found[index])):
                continue
            bar, printed = owners[index].bars[0], owners[index].timed.printed
            offered = suggest(printed, bar, chords)
            mended = any(wanted in after(pages, own.correction, cache)[index : index + 1] for own in offered)
            differences = sorted(wanted - found[index])[:4], sorted(found[index] - wanted)[:4]
            yield kind, bool(bar.doubts), mended, (bar.number, *differences, bar.doubts, [own.label for own in offered])


def after(pages, correction, cache):
    corrected = [apply(page, correction)[0] if page.page.number == correction.page else page for page in pages]
    return bar_contents(as_xml(pipeline.interpret(corrected, cache=cache)))


def read(image):
    return [page.record for page in pipeline.read_pages(list_pages([image], None), recognise_print)]


def main(images, read=read):
    counts = {}
    for image in images:
        for kind, flagged, mended, details in trials(read(image), read_musicxml(image.with_suffix(".musicxml"))):
            for name in (kind, "all"):
                counts.setdefault(name, Counter()).update(bars=1, flagged=flagged, mended=mended)
            if "-v" in sys.argv and not mended:
                print(image.stem, kind, *details)
    for kind, own in sorted(counts.items()):
        print(f"{kind:10} {own['bars']:4} bars, {own['flagged']:4} flagged, {own['mended']:4} mended by a suggestion")


if __name__ == "__main__":
    main(readable_files(Path(sys.argv[1])))
