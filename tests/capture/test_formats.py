"""A format is one reader and one entry: a toy is added just so, and every part of the product knows it."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ergodepth import ArrayRecording, Intrinsics, write_recording
from ergodepth.capture.files import chunked_bag, formats
from ergodepth.capture.files.bag import Bag
from ergodepth.capture.files.open import open_recording
from ergodepth.capture.recording import Recording
from ergodepth.core.errors import InputError

ENTRY = 'RecordingFormat("Toy .toy", (".toy",), b"TOY!", "toy:ToyRecording", "toy:write_toy"),'
READER = """
import numpy as np

from ..arrays import ArrayRecording
from ..hints import FileFacts, resolve_camera


class ToyRecording(ArrayRecording):
    def __init__(self, path, hints):
        depth = np.frombuffer(path.read_bytes()[4:], "<u2").reshape(-1, 32, 48)
        lens, unit_m, time_s = resolve_camera(path, FileFacts(*depth.shape, (41.5, 42.25, 23.5, 15.25), 0.001), hints)
        super().__init__(depth, unit_m, lens, time_s)


def write_toy(recording, path, frame_written):
    path.write_bytes(b"TOY!" + b"".join(frame.depth.tobytes() for frame in recording.frames()))
"""
SESSION = """
import contextlib, io, json, sys

import ergodepth.capture.files

ergodepth.capture.files.__path__.insert(0, ".")
from ergodepth.capture.files.formats import RECORDING_SUFFIXES
from ergodepth.cli.main import main

said = {"suffixes": RECORDING_SUFFIXES}
for command in sys.argv[1:]:
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.redirect_stderr(text):
        with contextlib.suppress(SystemExit):
            main(command.split())
    said[command] = " ".join(text.getvalue().split())
    said.setdefault("loaded for help", "ergodepth.capture.files.toy" in sys.modules)
print(json.dumps(said))
"""


def test_a_new_format_opens_converts_and_is_listed(clip, assert_is_clip, tmp_path):
    registry = Path(formats.__file__).read_text(encoding="utf-8").replace("\nFORMATS = (", f"\nFORMATS = ({ENTRY}")
    (tmp_path / "formats.py").write_text(registry, encoding="utf-8")
    (tmp_path / "toy.py").write_text(READER)
    (tmp_path / "misnamed.npz").write_bytes(b"TOY!" + clip.depth.tobytes())
    (tmp_path / "notes.doc").write_text("Not a recording")
    expected = {
        "convert --help": "rewrite any recording as .mcap or .npz or .toy",
        "convert misnamed.npz a.toy": "does not state its frame times. Give --fps.",
        "convert misnamed.npz a.toy --fps 25": "a.toy: 24 frames of 48 x 32",
        "convert a.toy b.npz --fps 25": "b.npz: 24 frames of 48 x 32",
        "convert notes.doc c.npz": "these open: toy .toy, .npz, .mcap,",
        "convert b.npz c.avi": "must end in .mcap, .npz or .toy.",
    }
    run = subprocess.run([sys.executable, "-c", SESSION, *expected], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    said = json.loads(run.stdout)
    for command, words in expected.items():
        assert words.lower() in said[command].lower()
    assert ".toy, .npz, .mcap, .bag, .db3, .mkv, .raw, .zip, .r3d or a folder" in said["convert --help"]
    assert said["suffixes"] == [".toy", *formats.RECORDING_SUFFIXES] and not said["loaded for help"]
    assert_is_clip(open_recording(tmp_path / "b.npz"))


@pytest.mark.parametrize("entry", formats.FORMATS, ids=lambda entry: entry.suffixes[0])
def test_an_entry_names_code_that_exists_and_shadows_no_other(entry):
    assert issubclass(formats.imported(entry.reader), Bag if entry.kind == "bag" else Recording)
    assert entry.writer is None or callable(formats.imported(entry.writer))
    others = [other for other in formats.FORMATS if other is not entry]
    assert not any(set(other.suffixes) & set(entry.suffixes) for other in others)
    assert not (entry.magic and any(other.magic.startswith(entry.magic) for other in others))


def test_what_does_not_open_is_told_what_does(tmp_path):
    (path := tmp_path / "a.avi").write_bytes(b"RIFF" + bytes(60))
    with pytest.raises(InputError) as refusal:
        open_recording(path)
    assert str(refusal.value).endswith(
        "These open: .npz, .mcap, RealSense and ROS .bag and .db3, Azure Kinect .mkv, RealSense Viewer .raw, "
        "Stray Scanner, Record3D, and folders of depth frames."
    )


def test_a_bag_whose_index_is_shelved_in_blocks_has_every_frame_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(chunked_bag, "_SHELVED_NUMBERS", 3 * 4)
    depth = np.full((14, 24, 32), 1000, np.uint16) + np.arange(14, dtype=np.uint16)[:, None, None]
    lens = Intrinsics(30, 30, 15.5, 11.5, 32, 24)
    write_recording(ArrayRecording(depth, 0.001, lens, np.arange(14) / 30), tmp_path / "a.mcap")
    with open_recording(tmp_path / "a.mcap") as recording:
        assert [frame.depth[0, 0] for frame in recording.frames()] == [*range(1000, 1014)]
