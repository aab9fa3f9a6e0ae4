"""Three judges of a MusicXML file: arithmetic, the schema and MuseScore."""

import json
import os
import shutil
import subprocess
from fractions import Fraction

import pytest
from lxml import etree


def uneven_bars(path):
    """Bars in which a voice is longer or shorter than the others, in any part."""
    lengths = {}
    for part in etree.parse(path).iter("part"):
        divisions = 1
        for index, measure in enumerate(part):
            divisions = int(measure.findtext("attributes/divisions") or divisions)
            voices = {}
            for note in measure.xpath("note[duration][not(chord)]"):
                voices.setdefault(note.findtext("voice"), []).append(
                    Fraction(int(note.findtext("duration")), divisions)
                )
            lengths.setdefault(index, set()).update(map(sum, voices.values()))
    return [index for index, found in lengths.items() if len(found) != 1]


def schema_errors(paths, shared):
    schema = etree.XMLSchema(etree.parse(shared / "data/musicxml/schema/musicxml.xsd"))
    return {path.name: str(schema.error_log)[:300] for path in paths if not schema.validate(etree.parse(path))}


def musescore_errors(paths):
    if not shutil.which("musescore3"):
        pytest.skip("needs MuseScore 3")
    jobs = paths[0].with_name("jobs.json")
    jobs.write_text(json.dumps([{"in": str(path), "out": str(path.with_suffix(".mlog"))} for path in paths]))
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(["musescore3", "-j", jobs], env=environment, capture_output=True, timeout=600, check=False)
    logs = {path.name: path.with_suffix(".mlog") for path in paths}
    verdicts = {
        name: json.loads(log.read_text()) if log.exists() else {"result": "no log"} for name, log in logs.items()
    }
    return {name: verdict for name, verdict in verdicts.items() if verdict["result"] != 0}
