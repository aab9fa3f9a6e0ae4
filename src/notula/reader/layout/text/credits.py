"""Who made a piece and who owns it, as the words of a credit say."""

import re

from notula.notation.credits import Role

# Within a word, the sign is a letter that its font misnames.
_RIGHTS = re.compile(r"(?i)(?<!\w)©|\(c\)|\bcopyright\b|rights reserved|public domain|creative commons|\bCC[ -]BY")
_WEB_ADDRESS = re.compile(r"(?i)\bwww\.|https?:|\w\.(?:com|org|net)\b")
_WORDS = r"words|lyrics?|texte?|testo|worte|paroles(?: \w+ises)?|parole|letra|poem|слова|сл\.|стихи|T(?=:)"
_MUSIC = r"music|musi[kc]a?|música|musique|melod(?:y|ie)|tune|composed|written|музыка|муз\.|M(?=:)"
_ARRANGEMENT = r"arr(?:\.|anged|angement|\b)|harm(?:\.|oni[sz]ed)|satz|bearb\w*\.?|trans?cri\w+|обр\w*\.?"  # noqa: RUF001
_BY = r"[\s:.]*(?:(?:by|von|par|de|di)\b)?[\s:]*"
_BOTH = rf"(?:{_WORDS}|{_MUSIC}) ?(?:and|und|et|e|y|и|&|/) ?(?:{_WORDS}|{_MUSIC})"
_LABELS: dict[str, tuple[Role, ...]] = {
    _BOTH: ("composer", "lyricist"),
    _WORDS: ("lyricist",),
    _MUSIC: ("composer",),
    _ARRANGEMENT: ("arranger",),
}
# In Chinese, Japanese and Korean the word for the role follows the name, or leads it with a colon.
_SQUARE_LABELS: dict[str, tuple[Role, ...]] = {"作詞|作词|作歌|작사": ("lyricist",), "作曲|작곡": ("composer",)}
_LONGEST_NAME = 6  # words


def is_a_notice(text: str) -> bool:
    """Of rights, or of where the page comes from. However well it lines up with the notes, nobody sings it."""
    return bool(_RIGHTS.search(text) or _WEB_ADDRESS.search(text))


def credited(text: str) -> list[tuple[Role, str]]:
    """The roles that a line names, each with its holder. That is empty if it stands on the next line."""
    if _RIGHTS.search(text):
        return [("rights", text)]
    for label, roles in _LABELS.items():
        if match := re.match(rf"(?i)\(?(?:{label})(?![^\W\d]){_BY}", text):
            name = text[match.end() :].strip(" )")
            is_a_name = not name or ":" in match[0] or (not name[0].islower() and len(name.split()) <= _LONGEST_NAME)
            return [(role, name) for role in roles if is_a_name]
    for label, roles in _SQUARE_LABELS.items():
        if re.search(label, text):
            return [(role, re.sub(label, "", text).strip(" :\N{FULLWIDTH COLON}")) for role in roles]
    return []
