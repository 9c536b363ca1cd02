"""Nothing of the product can be left out of the wheel."""

import runpy
from pathlib import Path

ROOT = Path(__file__).parents[1]
NOT_SHIPPED = {"benchmarks", "build", "dist", "docs", "examples", "recordings", "tests", "training"}


def test_every_folder_with_source_is_a_package_of_the_wheel(monkeypatch):
    settings = {}
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("setuptools.setup", lambda **given: settings.update(given))
    runpy.run_path("setup.py")
    tops = [path for path in ROOT.glob("[!._]*") if path.is_dir() and path.name not in NOT_SHIPPED]
    folders = {source.parent.relative_to(ROOT) for top in tops for source in top.rglob("*.py")}
    assert Path("tracking/scene") in folders
    assert set(settings["packages"]) == {"ergodepth", *(".".join(("ergodepth", *folder.parts)) for folder in folders)}
