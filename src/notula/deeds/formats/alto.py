"""ALTO in any version. Its ALTERNATIVE readings have no probability and are left out."""

from pathlib import Path

from lxml.etree import _Element

from notula.deeds.formats.spots import Line, Page, box_of, confidence_of, token


def read(path: Path, root: _Element) -> list[Page]:
    pages = []
    whole_word_given = False
    for page in root.iter("{*}Page"):
        lines = []
        for element in page.iter("{*}TextLine"):
            line: Line = []
            for part in element.iterchildren("{*}String", "{*}HYP"):
                if part.tag.endswith("HYP"):
                    if line and not whole_word_given:
                        line[-1] = line[-1]._replace(text=line[-1].text.rstrip("-") + "-")
                    continue
                is_rest = whole_word_given and part.get("SUBS_TYPE") == "HypPart2"
                whole_word_given = part.get("SUBS_TYPE") == "HypPart1" and bool(part.get("SUBS_CONTENT"))
                if not is_rest:
                    text = part.get("SUBS_CONTENT" if whole_word_given else "CONTENT", "")
                    corner_and_size = [part.get(name, "") for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")]
                    box = box_of(path, part.sourceline, corner_and_size, sized=True) if all(corner_and_size) else None
                    line.append(token(text, confidence_of(path, part.sourceline, part.get("WC")), box))
            lines.append(line)
        pages.append(lines)
    return pages
