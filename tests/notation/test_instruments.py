import pytest

from notula.notation.instruments import identify, is_only_a_name, read_name

NAMES = {
    ("wind.flutes.flute.alto", -5): "Alto Flute; Altflöte; Flûte alto; Flauto contralto; A. Fl.",
    ("wind.flutes.flute.piccolo", 12): "Piccolo; Kleine Flöte; Petite flûte; Ottavino; Flautín",
    ("wind.reed.clarinet", -2): "Clarinet 1; Klarinette in B; Clarinette en Si♭; Clarinetto; Clarinete 2º",
    ("wind.reed.clarinet.alto", -9): "Alto Clarinet; Altklarinette",
    ("wind.reed.clarinet.bass", -14): "Bass Clarinet in Bb; Bassklarinette; Clarinette basse; Clarinete bajo; B. Cl.",
    ("wind.reed.saxophone.tenor", -14): "Tenor Saxophone; Tenorsaxophon; Saxophone ténor; Saxofón tenor; T. Sx.",
    ("wind.reed.saxophone.baritone", -21): "Bari Sax; Baritonsaxophon; Sassofono baritono",
    ("brass.trumpet", -2): "B Trumpet; Trompete in B; Trompette; Tromba in Sib; Trompeta 1ª",
    ("brass.trumpet.piccolo", 10): "Piccolo Trumpet",
    ("brass.flugelhorn", -2): "Flugelhorn; Flügelhorn; Fliscorno",
    ("brass.french-horn", -7): "Horn in F; F Hn.; Cor en Fa; Corni in Fa; Trompa",
    ("brass.alto-horn", -9): "Tenor Horn; Althorn in Es",
    ("brass.mellophone", -7): "Mellophone",
    ("brass.trombone", 0): "Trombone; Posaune; Trombón 2º; Tromboni",
    ("brass.euphonium", 0): "Euphonium; Bombardino",
    ("strings.violin", 0): "Violin; Violine; Violon; Violino II; Vln. I",
    ("strings.cello", 0): "Cello; Violoncell; Violoncelle; Violonchelo; Violoneelo.",
    ("strings.contrabass", -12): "Double Bass; Kontrabass; Contrebasse; Contrabbasso; Contrabajo",
}


@pytest.mark.parametrize(("expected", "name"), [(key, name) for key, own in NAMES.items() for name in own.split("; ")])
def test_names_in_five_languages(expected, name):
    assert (read_name(name).sound, identify(name)[1][1]) == expected


@pytest.mark.parametrize(
    ("russian", "english"),
    [
        ("Кларнет в Си-бемоль", "Clarinet in Bb"),
        ("Кларнет (Ля) 2", "Clarinet in A 2"),
        ("Бас-кларнет", "Bass Clarinet"),
        ("Саксофон-альт", "Alto Saxophone"),
        ("ФЛЕЙТА-ПИККОЛО", "Piccolo"),
        ("Валторны (Ми♭) I, II", "Horns in Eb 1, 2"),
        ("Кларнет in C", "Clarinet in C"),
        ("Ф-но", "Piano"),
    ],
)
def test_a_russian_name_says_what_the_english_one_does(russian, english):
    assert read_name(russian) == read_name(english)
    assert is_only_a_name(russian)


def test_low_brass_transposes_in_the_treble_clef():
    assert [read_name(name).transposition(treble=True).semitones for name in ("Euphonium", "Eb Bass")] == [-14, -21]


def test_a_title_is_no_name():
    assert all(
        map(is_only_a_name, ("2nd Trumpet in Bb", "Trombones 2º y 3º", "Tenor Saxophone", "Piano", "Cor en Si bémol"))
    )
    assert not any(
        map(is_only_a_name, ("Trumpet Voluntary", "Hornpipe", "Clara", "Chorale", "Piano Sonata", "Скрипка поёт"))
    )
