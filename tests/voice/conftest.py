import pytest
import soundfile
from voice.vowels import speaker

from notula.voice.corpus import read_corpus
from notula.voice.training import Settings, train, with_copies


@pytest.fixture(scope="session")
def labels(tmp_path_factory):
    """A table of 16 speakers with two recordings each."""
    folder, lines = tmp_path_factory.mktemp("clinic"), ["file,label,speaker,age,sex"]
    for number in range(32):
        person, hoarse = number // 2, number // 2 % 2
        soundfile.write(folder / f"{number}.wav", speaker(hoarse, person, seconds=0.6 + number % 2 / 10), 25_000)
        lines.append(
            f"{number}.wav,{'dysphonic' if hoarse else 'healthy'},p{person},{30 + person},{'fm'[person % 3 > 0]}"
        )
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder / "labels.csv"


@pytest.fixture(scope="session")
def corpus(labels):
    return read_corpus(labels)


@pytest.fixture(scope="session")
def copied(corpus):
    return with_copies(corpus, Settings(words=False))


@pytest.fixture(scope="session")
def screener(copied):
    return train(copied)
