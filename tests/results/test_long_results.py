"""A long result is scored from files, block by block, in little memory."""

import mmap
import re
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ergodepth import Result, load_result, save_result
from ergodepth.core import spill
from ergodepth.core.motion import PER_FRAME
from ergodepth.ergonomics import Task, TaskRow, blocks, work

STATUS = Path("/proc/self/status")
on_linux = pytest.mark.skipif(not STATUS.exists() or not hasattr(mmap, "MADV_DONTNEED"), reason="reads Linux's /proc")
OVERRIDE = TaskRow(1, 4, "override", item="rula_upper_arm_left", value=5, reason="Seen on site", assessor="A1")


def files_of(folder):
    return {
        path.name: path.read_bytes()
        for path in (*folder.glob("motion/*.npy"), folder / "frames.csv", folder / "summary.json")
    }


def mapped_mb():
    """Return the memory that this process holds of files. A temporary folder may itself be in memory."""
    return sum(map(int, re.findall(r"Rss(?:File|Shmem):\s+(\d+)", STATUS.read_text()))) / 1000


@pytest.mark.parametrize("task", [Task(), Task([TaskRow(load_kg=12), OVERRIDE])], ids=["no task", "load and override"])
def test_blocks_of_arrays_in_files_give_the_same_result_as_arrays_in_memory(
    task, short_cycle, short_motion, tmp_path, monkeypatch
):
    result = Result(short_motion, short_cycle.body, task=task)
    plain = save_result(result, tmp_path / "plain", report=False)
    monkeypatch.setattr(spill, "LONG_FRAMES", len(short_motion.time_s))
    monkeypatch.setattr(blocks, "BLOCK_FRAMES", 16)
    monkeypatch.setattr(work, "_CASE_FRAMES", 40)
    arrays = spill.spilled(
        {name: np.array(each) for name in PER_FRAME if (each := getattr(short_motion, name)) is not None},
        spill.LONG_FRAMES,
    )
    mapped = save_result(replace(result, motion=replace(short_motion, **arrays)), tmp_path / "mapped", report=False)
    assert not mapped.assessment.angles.trunk_flexion_deg.flags.owndata
    assert files_of(mapped.folder) == files_of(plain.folder)


@on_linux
def test_pages_stay_until_they_are_released_and_the_values_stay_after():
    threads, before_mb = set(threading.enumerate()), mapped_mb()
    array = spill.long_rows((100_000, 100), np.float32, 7)
    assert mapped_mb() < before_mb + 5
    array[:, 0] = 3
    assert mapped_mb() > before_mb + 35
    spill.release_pages()
    assert mapped_mb() < before_mb + 5
    assert (array[:, 0] == 3).all() and (array[:, 1:] == 7).all()
    assert set(threading.enumerate()) <= threads


@on_linux
def test_filling_a_long_array_from_a_shelf_holds_one_block_of_it():
    shelf, array = spill.Shelf(), spill.long_rows((100_000, 100), np.uint32, 0)
    places, before_mb = [shelf.put(bytes([number])) for number in range(20)], mapped_mb()
    for rows, place in zip(np.split(array, 20), places, strict=True):
        rows[:] = shelf.get(place)[0]
        assert mapped_mb() < before_mb + 10
    assert array[::5000, 0].tolist() == list(range(20))


@on_linux
def test_scoring_half_an_hour_never_holds_much_of_its_files(short_cycle, tmp_path, monkeypatch):
    """Pages only pile up between releases, so the most is held just before one."""
    truth, frames = short_cycle.truth, np.arange(30 * 60 * 30)
    present = {name: values for name in PER_FRAME if (values := getattr(truth, name)) is not None}
    repeated = {name: values[frames % len(values)] for name, values in present.items()} | {"time_s": frames / 30}
    save_result(Result(replace(truth, **repeated), short_cycle.body), tmp_path / "long", report=False)
    held_mb, release = [], spill.release_pages
    release()
    before_mb = mapped_mb()

    def measured_release():
        held_mb.append(mapped_mb() - before_mb)
        release()

    monkeypatch.setattr(spill, "release_pages", measured_release)
    assert load_result(tmp_path / "long").findings.verdict
    measured_release()
    assert max(held_mb) < 15
