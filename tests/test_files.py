"""Writing a file safely, and the order of names."""

import os
import stat
from itertools import pairwise

import pytest

from notula.files import natural_key, replacing


def write(path, content):
    with replacing(path) as file:
        file.write(content)


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
class TestReplacing:
    def test_a_link_stays_and_its_target_is_written(self, tmp_path):
        (tmp_path / "link").symlink_to("target")
        for content in (b"new file", b"replaced"):
            write(tmp_path / "link", content)
            assert (tmp_path / "link").is_symlink() and (tmp_path / "target").read_bytes() == content

    def test_a_read_only_file_is_refused(self, tmp_path):
        write(path := tmp_path / "kept", b"old")
        path.chmod(0o400)
        with pytest.raises(PermissionError, match="read-only"):
            write(path, b"new")
        assert [own.read_bytes() for own in tmp_path.iterdir()] == [b"old"]

    def test_a_private_file_stays_private(self, tmp_path):
        write(path := tmp_path / "private", b"old")
        path.chmod(0o600)
        write(path, b"new")
        assert stat.S_IMODE(path.stat().st_mode) == 0o600

    def test_a_pipe_is_not_replaced(self, tmp_path):
        os.mkfifo(tmp_path / "pipe")
        with pytest.raises(OSError, match="not a file"):
            write(tmp_path / "pipe", b"new")


@pytest.mark.parametrize(
    "names",
    [
        ["Scan.jpg", "Scan 2.jpg", "Scan 3.jpg", "Scan 10.jpg"],
        ["X.jpeg", "X (1).jpeg", "X (2).jpeg"],
        ["page.png", "page-1.png", "page-2.JPG", "page-10.png"],
        ["p1.png", "p1.5.png", "p1a.png", "P2.jp2", "p10"],
    ],
)
def test_names_come_in_the_order_that_people_mean(names):
    assert all(natural_key(name) < natural_key(later) for name, later in pairwise(names))
