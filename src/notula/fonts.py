"""Where the fonts of this machine are, for printing and for drawing training pages."""

import os
from functools import cache
from pathlib import Path

_SYSTEM_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "/usr/share/texmf/fonts", "/usr/share/lilypond"),
    *("/System/Library/Fonts", "/Library/Fonts", "$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"),
    *("~/.fonts", "~/.local/share/fonts", "~/Library/Fonts"),
)


@cache
def font_files() -> dict[str, Path]:
    """By file name. If NOTULA_FONTS lists folders, as PATH does, they are used in place of the system's."""
    chosen = [name for name in os.environ.get("NOTULA_FONTS", "").split(os.pathsep) if name]
    folders = [Path(os.path.expandvars(name)).expanduser() for name in chosen or _SYSTEM_FOLDERS]
    files = (file for folder in folders for file in folder.rglob("*.[oOtT][tT][fFcC]"))
    return {file.name: file for file in files if os.access(file, os.R_OK)}
