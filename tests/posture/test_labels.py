import math
import unicodedata

import pytest

from ergodepth.core.errors import InputError
from ergodepth.posture.label_folders import folder_labels
from ergodepth.posture.labels import Label, read_labels, require_spelt_right, write_labels

HEADER = "recording,start_s,end_s,posture,person\n"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
    return read_labels(tmp_path / "labels.csv")


def rows_of(*postures):
    return HEADER + "".join(f"a.npz,{at},{at + 1},{name},\n" for at, name in enumerate(postures))


def test_labels_come_back_as_they_were_written(tmp_path):
    labels = [Label(tmp_path / "a, b.npz", 0.0333, 2.5, "용접", "=Kim"), Label(tmp_path / "c/d.mcap", 1, 2, "sit")]
    write_labels(labels, tmp_path / "elsewhere/labels.csv")
    assert read_labels(tmp_path / "elsewhere/labels.csv") == labels
    assert "../c/d.mcap" in (tmp_path / "elsewhere/labels.csv").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Line 2\n\nRecording;Start (s);End (s);Posture\nday\\a.npz;1,5;62; Squat \n;;;\n", "utf-8-sig"),
        ("파일,시작,끝,자세\r\nday/a.npz,0:01.5,1:02,쪼그려 앉기\r\n", "cp949"),
        ("file\tfrom\tto\tlabel\nday/a.npz\t1.5\t62\tSquatting\nday/a.npz\t1.5\t62\tsquat\n", "utf-16"),
    ],
)
def test_a_file_reads_the_same_however_it_was_typed(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == [Label(tmp_path / "day/a.npz", 1.5, 62, "squat")]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("a.npz,1.5,3,sit,", "line 3: 1.5 to 3 s overlaps 0 to 2 s .*line 2"),
        ("a.npz,5,4,sit,", "line 3: the range is 5 to 4"),
        ("a.npz,-1,4,sit,", "line 3: the range is -1"),
        ("a.npz,4,5,,", "line 3: posture is empty"),
        ("a.npz,soon,5,sit,", "line 3: start_s is 'soon'"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, problem):
    with pytest.raises(InputError, match=problem):
        read(tmp_path, f"{HEADER}a.npz,0,2,stand,\n{row}\n")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("sqaut", "squat"), ("stnd", "stand"), ("bent", "bend"), ("kneal", "kneel"), ("sitt", "sit"), ("lei", "lie"),
     ("crwal", "crawl"), ("siting", "sit"), ("overhaed", "overhead"), ("squatt", "squat"), ("unkown", "unknown")],
)  # fmt: skip
def test_a_misspelt_posture_is_named_with_its_row(tmp_path, typed, meant):
    labels = read(tmp_path, rows_of("overhead", typed, "Over-head"))
    with pytest.raises(InputError, match=f"line 3: there is no posture '{typed}'. Did you mean '{meant}'"):
        require_spelt_right(labels)
    require_spelt_right(labels, [typed, "overhead"])


def test_classes_of_ones_own_are_not_taken_for_slips(tmp_path):
    names = ["lift", "weld", "weld1", "weld2", "용접", "용접 준비", "reach left", "reach right", "push", "pull", "walk"]
    names += ["sanding", "mending", "fitting", "tying", "pose a", "pose b", "a", "b"]
    labels = read(tmp_path, rows_of(*names))
    require_spelt_right(labels)
    assert [label.posture for label in labels] == names


def test_folders_name_postures_and_people(tmp_path):
    welding = unicodedata.normalize("NFD", "용접")  # As macOS stores it.
    for name in (
        "Squat/a.npz",
        "Squat/._a.npz",
        "Squat/notes.txt",
        f"{welding}/kim/b.mcap",
        f"{welding}/lee/c/depth.txt",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert folder_labels(tmp_path) == [
        Label(tmp_path / "Squat/a.npz", 0, math.inf, "squat"),
        Label(tmp_path / welding / "kim/b.mcap", 0, math.inf, "용접", "kim"),
        Label(tmp_path / welding / "lee/c", 0, math.inf, "용접", "lee"),
    ]
    (tmp_path / "sit").mkdir()
    with pytest.raises(InputError, match="sit holds no recording"):
        folder_labels(tmp_path)
