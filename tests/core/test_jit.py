"""Machine code is kept outside the package, follows its source, and is not needed."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ergodepth.core import jit

SOURCES = {
    "__init__.py": "",
    "units/__init__.py": "",
    "units/base.py": "FACTOR = 2\n",
    "units/scale.py": "from .base import (\n    FACTOR,\n)\n",
    "unrelated.py": "",
    "loop.py": "from .jit import kernel\nfrom .units import scale\n@kernel\ndef times(x): return x * scale.FACTOR\n",
}
CALL = """
import numba
from toy.loop import times
print(times(10), "loaded" if times.stats.cache_hits else "compiled", repr(numba.config.CACHE_DIR))
"""


@pytest.fixture
def toy(tmp_path):
    """A package whose kernel has a constant from two imports away."""
    (tmp_path / "toy" / "units").mkdir(parents=True)
    for name, source in SOURCES.items():
        (tmp_path / "toy" / name).write_text(source)
    shutil.copy(jit.__file__, tmp_path / "toy")
    return tmp_path / "toy"


def called(toy, home):
    ours = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": "", "PYTHONPATH": str(toy.parent)}
    run = subprocess.run([sys.executable, "-c", CALL], env=os.environ | ours, capture_output=True, text=True)
    assert run.stderr == ""
    return run.stdout.strip()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not take its cache folder from the environment.")
def test_machine_code_is_reused_until_a_file_that_it_imports_changes(toy, tmp_path):
    assert called(toy, tmp_path / "home") == "20 compiled ''"
    (toy / "unrelated.py").write_text("OTHER = 1\n")
    assert called(toy, tmp_path / "home") == "20 loaded ''"
    (toy / "units" / "base.py").write_text("FACTOR = 30\n")
    assert called(toy, tmp_path / "home") == "300 compiled ''"
    assert list((tmp_path / "home").rglob("*.nbc"))
    assert not list(toy.rglob("*.nb?"))


def test_files_that_a_power_cut_left_empty_are_made_again(toy, tmp_path):
    called(toy, tmp_path / "home")
    for path in (tmp_path / "home").rglob("*.nb?"):
        path.write_bytes(b"")
    assert called(toy, tmp_path / "home") == "20 compiled ''"


def test_a_cache_folder_that_cannot_be_written_only_costs_time(toy):
    assert called(toy, home=toy / "loop.py" / "home") == "20 compiled ''"
    assert not list(toy.rglob("*.nb?"))


def test_the_eight_bit_kernels_are_compiled_again_when_their_vector_code_changes(tmp_path):
    root = Path(jit.__file__).parents[1]
    hashes = []
    for copy, added in ((tmp_path / "same", ""), (tmp_path / "changed", "\n")):
        for folder in ("core", "tracking"):
            shutil.copytree(root / folder, copy / folder, ignore=shutil.ignore_patterns("data", "__pycache__"))
        with (copy / "core" / "lanes.py").open("a") as file:
            file.write(added)
        hashes.append(jit.source_hash(next(copy.rglob("layers.py"))))
    assert jit.source_hash(next((root / "tracking").rglob("layers.py"))) == hashes[0] != hashes[1]
