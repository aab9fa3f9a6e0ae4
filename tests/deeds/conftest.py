import csv
import random
import tarfile

import numpy as np
import pytest

from notula.deeds.index import update_index
from notula.deeds.labels import Labelled, read_labels
from notula.deeds.model import train
from notula.deeds.model_file import save_model
from notula.deeds.search import Index

FORMULAS = {
    "poder": "poder cumplido procurador pleitos sustituir facultad enjuiciar apelar",
    "venta": "vendo casa linderos precio comprador posesion heredad saneamiento",
    "testamento": "alma sepultura misas albaceas herederos revoco enfermo mando",
    "fletamento": "navio carga puerto viaje maestre toneladas flete bodega",
}
KNOWN = ["poder", "venta", "testamento"]
FILLER = [
    a + b + c for a in ("ca", "de", "mo", "si", "tu") for b in ("ra", "le", "ni", "bo") for c in ("s", "do", "ta")
]


class Notary:
    """Makes up deeds as pages of words."""

    def __init__(self, seed):
        self.chance = random.Random(seed)

    def pages(self, kind, count=None):
        party = "".join(self.chance.choices("bcdfglmnprstaeiou", k=8))
        stock = [*FORMULAS[kind].split() * 3, *FILLER, *[party] * 4]
        pages = [
            self.chance.choices(stock, k=self.chance.randint(80, 160))
            for _ in range(count or self.chance.randint(1, 4))
        ]
        pages[0][:0] = ["sepan", "cuantos", "esta", "carta", "vieren"]
        pages[-1] += ["testigos", "firmo", "ante", "escribano"]
        return pages

    def write(self, path, words):
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(f"{word.upper()} {self.chance.uniform(0.6, 1):.3f}\n" for word in words))
        return path

    def deed(self, path, kind):
        return self.write(path, [word for page in self.pages(kind) for word in page])

    def table(self, folder, each, *, paged=True):
        kinds = KNOWN * each
        self.chance.shuffle(kinds)
        folder.mkdir(exist_ok=True)
        for number, kind in enumerate(kinds):
            if paged:
                for page, words in enumerate(self.pages(kind)):
                    self.write(folder / str(number) / f"{page}.idx", words)
            else:
                self.deed(folder / f"{number}.idx", kind)
        rows = (f"{number}{'' if paged else '.idx'},{kind}\n" for number, kind in enumerate(kinds))
        (folder / "labels.csv").write_text("file,label\n" + "".join(rows))
        return folder / "labels.csv"


@pytest.fixture
def notary():
    return Notary(1)


@pytest.fixture
def add(tmp_path):
    """Saves files, adds them to an index and opens it."""

    def update(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        update_index(tmp_path / "index", [tmp_path / name for name in files])
        return Index(tmp_path / "index")

    return update


@pytest.fixture(scope="session")
def labels(tmp_path_factory):
    return Notary(0).table(tmp_path_factory.mktemp("deeds"), 15)


@pytest.fixture(scope="session")
def model(labels):
    return train(read_labels(labels))


@pytest.fixture(scope="session")
def model_file(model, labels):
    save_model(model, labels.with_name("model.deeds"))
    return labels.with_name("model.deeds")


@pytest.fixture(scope="session")
def cadiz(shared, tmp_path_factory):
    """Gives the Cádiz deeds whose rows in deeds.csv have the given values."""
    folder = tmp_path_factory.mktemp("cadiz")
    with tarfile.open(shared / "data/deeds/cadiz-prix.tar.xz", "r|xz") as archive:
        for member in archive:
            if member.isfile() and member.name.startswith(("cadiz/prix/", "cadiz/deeds.csv")):
                (folder / member.name.rpartition("/")[2]).write_bytes(archive.extractfile(member).read())
    with (folder / "deeds.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["has_prix"] == "1"]

    def choose(**wanted):
        chosen = [row for row in rows if wanted.items() <= row.items()]
        documents = [folder / row["file"] for row in chosen]
        return Labelled(folder / "deeds.csv", documents, np.array([row["label"] for row in chosen]))

    return choose
