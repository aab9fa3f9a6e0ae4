"""Correcting a saved reading in tests."""

import io

from engraved import PIANO, kern
from pydantic import TypeAdapter

from notula.corrections.history import AnyCorrection
from notula.corrections.preview import Preview
from notula.corrections.reading import CorrectedReading
from notula.notation.musicxml import write_musicxml
from notula.review.tasks import whole_score
from notula.review.views import view_system

parse = TypeAdapter(AnyCorrection).validate_python
FOUR = kern("=1;4c;4d;4e;4f;=2;4f;4g;4r;4b;=3;1cc;==")
BARS = "4C,8ccL;.,8ddJ;4E 4G,[4ee-;2D,4ee-];.,4r;=,=;2F,12aL;.,12g;.,12fJ;.,4f#;4r,2c 2e;4GG,.;=,=;"
TWO_HANDS = kern(PIANO + "*M4/4,*M4/4;" + BARS * 5)


class Editor:
    def __init__(self, folder):
        self.folder, self.reading = folder, CorrectedReading(folder)
        self.preview = Preview(self.reading)

    def correct(self, action, bar=0, system=0, **details):
        self.reading.correct(parse({"action": action, "system": system, "bar": bar, **details}))
        return whole_score(self.folder)

    def in_bar(self, action, bar=0, system=0, **details):
        """By ids, but for the bar."""
        view = view_system(self.preview, system)[0]
        self.reading.correct(parse({"action": action, "page": view.page, "bar": view.bars[bar].id, **details}))
        return whole_score(self.folder)

    def bars(self, system=0):
        return view_system(self.preview, system)[0].bars


def musicxml(score):
    write_musicxml(score, buffer := io.BytesIO())
    return buffer.getvalue()


def chords(score):
    return [chord for measure in score.parts[0].measures for chord in measure.chords]
