"""How much worse a real page reads when it is photographed, turned, resized or saved another way.

python benchmarks/page_forms.py IMAGE...    # each with a .musicxml of the same name beside it
"""

import sys
import tempfile
from pathlib import Path

import notula
from notula import evaluation
from notula.reader.recognise.files import open_document
from notula.reader.recognise.staff_estimate import estimate_staves

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from forms import forms, saved


def main(images, folder):
    pairs = {}
    for image in images:
        with open_document(image) as document:
            page = document.pixels(0)
        for name, form in (
            {"clean": saved("clean.png", compress_level=1)} | forms(estimate_staves(page).space)
        ).items():
            reading = folder / f"{image.stem} {name}.musicxml"
            try:
                notula.read(form(page, folder)).write(reading)
            except notula.InputError as error:
                print(error)
            pairs.setdefault(name, []).append((image.with_suffix(".musicxml"), reading if reading.exists() else None))
    for name, own in pairs.items():
        row = evaluation.pooled([evaluation.compare(*pair) for pair in own])
        print(f"{name:26}{row['notes']:7}{row['all']:7}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main([Path(name) for name in sys.argv[1:]], Path(scratch))
