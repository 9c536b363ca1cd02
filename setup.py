"""The repository's root is the package, which pyproject.toml cannot find the subpackages of by itself."""

import shutil

from setuptools import find_packages, setup
from setuptools.command.build import build


class CleanBuild(build):
    """Setuptools never empties build/, so a module that has since been moved or deleted would still be installed."""

    def run(self) -> None:
        shutil.rmtree(self.build_lib, ignore_errors=True)
        super().run()


setup(packages=["ergodepth", *(f"ergodepth.{name}" for name in find_packages())], cmdclass={"build": CleanBuild})
