import os
import stat
import subprocess
import sys

import pytest

from opselect.support.files import write_file

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs links, pipes and modes")


@pytest.mark.parametrize("earlier", [{}, {"out.txt": "the earlier result"}])
def test_a_failed_write_changes_nothing(tmp_path, files_limited_to, earlier):
    for name, text in earlier.items():
        (tmp_path / name).write_text(text)
    with files_limited_to(5), pytest.raises(OSError, match=r"too large.*out\.txt"):
        write_file(tmp_path / "out.txt", "a later result")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == earlier


def test_a_link_is_followed_and_permissions_stay(tmp_path):
    (target := tmp_path / ("long" * 63)).touch(mode=0o600)
    (link := tmp_path / "link").symlink_to(target)
    write_file(link, "caf\xe9")
    assert link.is_symlink()
    assert (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (b"caf\xc3\xa9", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"tour")
        assert reader.read() == b"tour"


def test_standard_output_that_goes_to_a_file_loses_nothing(tmp_path):
    program = "from opselect.support.files import write_file; write_file('/dev/stdout', 'b')"
    (log := tmp_path / "log").write_text("a")
    with log.open("a") as file:
        subprocess.run([sys.executable, "-c", f"{program}; print('c')"], stdout=file, check=True)
    assert log.read_text() == "abc\n"
