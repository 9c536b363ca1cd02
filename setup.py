"""The repository's root is the package, which pyproject.toml cannot find the subpackages of by itself."""

from setuptools import find_packages, setup

setup(packages=["ergodepth", *(f"ergodepth.{name}" for name in find_packages())])
