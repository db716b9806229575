"""Saving over a file loses nothing: neither its content on a failure, nor its privacy."""

import errno
import os

import pytest

from ratherthan import DataError
from ratherthan.saving import write_whole


def new(stream):
    stream.write(b"new")


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.write_text("old")
    file.chmod(0o600)
    link.symlink_to(file)
    write_whole(link, new)
    assert (file.read_text(), file.stat().st_mode & 0o777, link.is_symlink()) == (
        "new",
        0o600,
        True,
    )


def test_only_a_file_is_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    for path in (tmp_path, pipe, pipe / "inside", tmp_path / "absent" / "file"):
        with pytest.raises(DataError, match="Cannot write"):
            write_whole(path, new)
    assert pipe.is_fifo()
    assert list(tmp_path.iterdir()) == [pipe]


def test_a_full_disk_leaves_the_old_file(tmp_path):
    def half(stream):
        new(stream)
        raise OSError(errno.ENOSPC, "No space left on device")

    (file := tmp_path / "file").write_text("old")
    with pytest.raises(DataError, match="No space left"):
        write_whole(file, half)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
