"""What users of release 0.1.0 have on their disks. ``write_files.py`` made it, and it is never made again."""

import shutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).parent / "0.1.0"


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Work in a copy of the release's folder, which has moved since it was written."""
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "site"))
    return Path.cwd()
