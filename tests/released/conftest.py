"""What users of each release have on their disks. ``write_files.py`` made it, and it is never made again."""

import shutil
from pathlib import Path

import pytest


@pytest.fixture
def site(request, tmp_path, monkeypatch):
    """Work in a copy of the folder of the module's ``RELEASE``. The folder has moved since it was written."""
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / request.module.RELEASE, tmp_path / "site"))
    return Path.cwd()
