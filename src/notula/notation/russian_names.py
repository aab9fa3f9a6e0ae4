"""Russian names of instruments, voices and keys, put into the words that `instrument_list` knows."""

# ruff: noqa: RUF001

import re

# Each pattern is for a whole word, in lower case and without accents, which turns the short i into a plain one.
_WORDS = {
    r"флеит[аы]|фл": "flute",
    r"блокфлеит[аы]": "recorder",
    r"пикколо": "piccolo",
    r"гобо[ия]": "oboe",
    r"кларнеты?|кл": "clarinet",
    r"фаготы?": "bassoon",
    r"контрафагот": "contrabassoon",
    r"саксофоны?": "saxophone",
    r"валторн[аы]": "horn",
    r"труб[аы]": "trumpet",
    r"корнеты?": "cornet",
    r"тромбоны?": "trombone",
    r"туб[аы]": "tuba",
    r"скрипк[аи]": "violin",
    r"виолончел[ьи]": "cello",
    r"контрабасы?": "contrabass",
    r"литавры": "timpani",
    r"ударные": "drums",
    r"ксилофон": "xylophone",
    r"арф[аы]": "harp",
    r"гитар[аы]": "guitar",
    r"баян|аккордеон": "accordion",
    r"орган": "organ",
    r"фортеп[иь]ано|ф-но|рояль": "piano",
    r"голос|вокал": "voice",
    r"хор": "choir",
    r"меццо": "mezzo",
    r"сопрано": "soprano",
    r"альты?": "alto",  # also the viola, as in French
    r"тенор[аы]?": "tenor",
    r"баритоны?": "baritone",
    r"басы?": "bass",
    r"в": "in",
    r"до": "do",
    r"ре": "re",
    r"ми": "mi",
    r"фа": "fa",
    r"соль": "sol",
    r"ля": "la",
    r"си": "si",
    r"бемоль": "flat",
}
_CYRILLIC_WORD = re.compile(r"ф-но|[а-я]+")


def in_english(plain: str) -> str:
    """Words that are not known stay as they are."""
    return _CYRILLIC_WORD.sub(lambda match: _translated(match[0]), plain)


def _translated(word: str) -> str:
    return next((english for pattern, english in _WORDS.items() if re.fullmatch(pattern, word)), word)
