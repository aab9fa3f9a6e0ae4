"""How often a piece's frame is right, and whether a wrong one is warned of.

python benchmarks/frames.py FOLDER [-v]    # each image or PDF has a .musicxml of the same name beside it
"""

import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

import notula
from notula.batch.inputs import readable_files
from notula.notation.musicxml_input import read_musicxml
from notula.training.compare import as_xml

TELLING = {"unsure_frame", "unread_music", "handwriting"}  # kinds of warning


def opening_clefs(part):
    clefs = {}
    for clef in part.iter("clef"):
        clefs.setdefault(
            clef.get("number", "1"), (clef.findtext("sign"), int(clef.findtext("clef-octave-change", "0")))
        )
    return [clefs[staff] for staff in sorted(clefs)]


def frame_of(root):
    first = root.find("part")
    keys = ["0", *first.xpath("measure/attributes/key/fifths/text()")]
    metres = [
        (time.findtext("beats"), time.findtext("beat-type")) for time in first.xpath(".//time[not(@print-object)]")
    ]
    return {
        "staves": sum(int(part.findtext("measure/attributes/staves", "1")) for part in root.findall("part")),
        "bars": len(first.findall("measure")),
        "clefs": [clef for part in root.findall("part") for clef in opening_clefs(part)],
        "keys": [key for key, _ in groupby(keys)],
        "metres": [metre for metre, _ in groupby(metres)],
        "repeats": len(first.xpath("measure[barline/repeat/@direction='backward']")),
        "endings": len(first.xpath("measure[barline/ending/@type='start']")),
    }


def main(files, read=notula.read):
    counts = Counter()
    for path in files:
        score, truth = read(path), frame_of(read_musicxml(path.with_suffix(".musicxml")))
        wrong = {name: (truth[name], own) for name, own in frame_of(as_xml(score)).items() if own != truth[name]}
        if "bars" in wrong and abs(wrong["bars"][0] - wrong["bars"][1]) <= truth["repeats"] + 1:
            del wrong["bars"]  # encoders differ on a pickup, and on a bar that a repeat sign divides
        if not truth["metres"]:
            wrong.pop("metres", None)
        warnings = [own.message for own in score.warnings if own.kind in TELLING]
        counts.update(pieces=1, right=not wrong, warned=bool(warnings), silent=bool(wrong) and not warnings)
        if "-v" in sys.argv and (wrong or warnings):
            print(path.stem, wrong, warnings)
    print("{right} of {pieces} frames right, {warned} warned of, {silent} wrong in silence".format(**counts))


if __name__ == "__main__":
    main(readable_files(Path(sys.argv[1])))
