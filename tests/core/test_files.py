import pytest

from ergodepth.core.errors import InputError
from ergodepth.core.files import is_same_file, written_whole
from ergodepth.core.versions import require_version


def test_a_file_is_replaced_only_when_asked_and_only_by_a_whole_one(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    with pytest.raises(InputError, match="already exists"), written_whole(path, overwrite=False) as scratch:
        scratch.write_text("unasked")
    with pytest.raises(ZeroDivisionError), written_whole(path, overwrite=True) as scratch:
        scratch.write_text("half")
        raise ZeroDivisionError
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
    with written_whole(path, overwrite=True) as scratch:
        scratch.write_text("new")
    assert path.read_text() == "new"


def test_a_file_is_known_under_another_name(tmp_path):
    for name in "ab":
        (tmp_path / name).touch()
    (tmp_path / "link").hardlink_to(tmp_path / "a")
    same = [name for name in ("a", "b", "link", "absent") if is_same_file(tmp_path / name, tmp_path / "a")]
    assert same == ["a", "link"]


def test_only_a_later_version_is_refused(tmp_path):
    require_version(tmp_path, 1, newest=2)
    require_version(tmp_path, 2, newest=2)
    with pytest.raises(InputError, match="has format version 3, and this ergodepth reads up to 2"):
        require_version(tmp_path, 3, newest=2)
