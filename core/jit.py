"""The one way that we compile inner loops, and where their machine code is kept.

Numba would keep it inside the installed package, and would notice changes only to a kernel's own file. But a kernel
also has the constants and kernels that it imports compiled into it. So its machine code goes in the user's cache
folder, under a hash of all the source that it can reach.
"""

import re
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

# Everything of fast-math but its promise that there is no NaN or infinity: NaN is how we say "unknown".
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}
_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and release the GIL while it runs.

    The machine code is kept on disk. If the cache folder cannot be written, each process compiles again.
    """
    return _compiled(function, _FAST_MATH)


def ordered_kernel(function: Function) -> Function:
    """Like ``kernel``, but sums and products keep the order in which they are written.

    Use it for a kernel that other kernels call, if that order can change its result. Numba optimises such a kernel
    twice. A process that compiles it runs the first version, and a process that loads it from disk runs the second.
    """
    return _compiled(function, _FAST_MATH - {"reassoc"})


def lean_kernel(function: Function) -> Function:
    """Like ``kernel``, for a function that makes no array. It counts no references, which makes small calls cheap."""
    return _compiled(function, _FAST_MATH, _nrt=False)


def inner_kernel(function: Function) -> Function:
    """Both lean and ordered, for a function that only other kernels call. Python cannot, so it compiles sooner."""
    return _compiled(function, _FAST_MATH - {"reassoc"}, _nrt=False, no_cpython_wrapper=True)


def _compiled(function: Function, fast_math: set[str], **options: bool) -> Function:
    folder = cache_folder(Path(function.__code__.co_filename))
    options["no_cfunc_wrapper"] = True  # No kernel is called from C, and each wrapper takes time to compile.
    compiler = numba.njit(
        cache=folder is not None and "no_cpython_wrapper" not in options,
        nogil=True,
        error_model="numpy",
        fastmath=fast_math,
        **options,
    )
    # Numba reads this setting once for each function, here. Other users of Numba get their own value back.
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        return cast(Function, compiler(function))
    finally:
        numba.config.CACHE_DIR = usual


@cache
def cache_folder(module: Path) -> Path | None:
    """Return the folder for the machine code of a module's kernels; None if it cannot be written."""
    root = Path(numba.config.CACHE_DIR or user_cache_path("ergodepth", appauthor=False))
    folder = root / "kernels" / source_hash(module)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=folder) as probe:
            probe.write(b"A full disk refuses this.")
        for path in folder.glob("*/*.nb[ci]"):
            if not path.stat().st_size:  # A power cut can leave a file empty, and Numba would fail to read it.
                path.unlink(missing_ok=True)
    except OSError:
        return None
    return folder


def source_hash(module: Path) -> str:
    """Return a hash of the source file ``module`` and of every file of ours that it imports, directly or not."""
    reached, digest = [module], sha256()
    for path in reached:
        source, imported = _source_and_imports(path)
        digest.update(source.encode())
        reached += [each for each in imported if each not in reached]
    return digest.hexdigest()[:16]


@cache
def _source_and_imports(module: Path) -> tuple[str, list[Path]]:
    source, imported = module.read_text(encoding="utf-8"), list[Path]()
    for dots, dotted_name, names in _RELATIVE_IMPORT.findall(source):
        target = module.parents[len(dots) - 1].joinpath(*dotted_name.split("."))
        if target.is_dir():  # The names may be the package's own, or its modules.
            imported += [target / f"{name}.py" for name in ("__init__", *re.findall(r"\w+", names))]
        else:
            imported.append(target.with_suffix(".py"))
    return source, [path for path in dict.fromkeys(imported) if path.is_file()]
