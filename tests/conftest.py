import os
import subprocess
import sys
from pathlib import Path

import pytest

# Test pages are drawn with these fonts alone, so that they are the same on every machine.
os.environ["NOTULA_FONTS"] = str(Path(__file__).parent / "fonts")


@pytest.fixture(scope="session")
def shared():
    """The folder of data that cannot be distributed with the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the data in ../shared")
    return folder


@pytest.fixture
def notula_command(tmp_path):
    """Runs the command as a user would, in the test's own folder."""

    def run(*arguments):
        command = [sys.executable, "-m", "notula", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run
