import shutil

from lxml import etree

from notula.staves.labels import load_examples


def test_from_scores_to_error_rates_and_musicxml(notula_command, scores, tmp_path):
    (tmp_path / "bad.mei").write_text("<mei>")
    made = notula_command("staff", "dataset", scores, "bad.mei", "-o", "mon jeu", "--workers", 1)
    assert made.returncode == 1 and "bad.mei: not well-formed" in made.stderr and "Symbols a bar, mean" in made.stdout
    (tmp_path / "out").mkdir()
    assert notula_command("staff", "transcribe", "mon jeu", "-o", "out/read.tsv").returncode == 0
    assert (tmp_path / "out/read.tsv").read_text(encoding="utf-8").startswith("image\ttokens\n../mon jeu/images/")
    scored = notula_command("staff", "evaluate", "mon jeu", "out/read.tsv")
    assert scored.stdout.splitlines()[3].split() == ["SER", "0.00", "0.00", "0.00"]
    assert notula_command("staff", "convert", "out/read.tsv", "-o", "xml").returncode == 0
    written = sum(len(etree.parse(path).findall(".//pitch")) for path in (tmp_path / "xml").iterdir())
    assert written == sum(example.tokens.count("note-") for example in load_examples(tmp_path / "mon jeu"))


def test_short_labels_convert_back(notula_command, dataset, tmp_path):
    notula_command("staff", "convert", dataset, "-o", "short.csv", "--to", "short")
    notula_command("staff", "convert", "short.csv", "-o", "long.tsv", "--to", "advance")
    assert [e.tokens for e in load_examples(tmp_path / "long.tsv")] == [e.tokens for e in load_examples(dataset)]


def test_a_bad_image_is_named_and_the_others_are_read(notula_command, dataset, tmp_path):
    example = load_examples(dataset)[0]
    shutil.copy(example.image, tmp_path / "=good.png")
    (tmp_path / "bad.png").write_bytes(example.image.read_bytes()[:300])
    result = notula_command("staff", "transcribe", "bad.png", "=good.png", "-o", "read.tsv")
    assert (result.returncode, result.stderr) == (1, "notula: bad.png: the image is truncated or damaged\n")
    kept = (tmp_path / "read.tsv").read_text()
    assert kept == f"image\ttokens\nbad.png\t\n'=good.png\t{example.tokens}\n"
    assert notula_command("staff", "transcribe", "bad.png", "-o", "read.tsv").returncode == 1
    assert (tmp_path / "read.tsv").read_text() == kept


def test_a_data_sets_labels_are_never_overwritten(notula_command, dataset):
    for source in dataset, dataset / "images":
        result = notula_command("staff", "transcribe", source, "-o", dataset / "labels.tsv")
        assert result.returncode == 2 and "replace" in result.stderr


def test_train_and_transcribe(notula_command, dataset, tmp_path):
    trained = notula_command("staff", "train", dataset, "-o", "run", "--network", "crnn", "--steps", 1, "--workers", 1)
    assert trained.returncode == 0 and "validation SER" in trained.stderr
    arguments = dataset, "--split", "test", "--model", trained.stdout.strip(), "-o", "read.tsv"
    assert notula_command("staff", "transcribe", *arguments).returncode == 0
    assert len(load_examples(tmp_path / "read.tsv")) == len(load_examples(dataset, "test"))
