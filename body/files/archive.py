"""The arrays of an .npz file or of an SMPL pickle, read without running any code that the file names."""

import _codecs
import copyreg
import pickle
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np

from ...core.errors import InputError
from ...core.files import require_file
from ...core.language import _
from ...core.reasons import reason_of

MAX_BYTES = 600_000_000
"""Once unpacked. The largest official SMPL file, with 300 shape components, is under half of this."""


class _Stored:
    """Stands in for a chumpy array or a SciPy matrix: it only holds the attributes that were saved."""

    def array(self) -> Any:
        return vars(self)["x"]


class _StoredColumns(_Stored):
    layout = "csc_matrix"

    def array(self) -> Any:
        from scipy import sparse

        saved = vars(self)
        shape = saved["_shape"] if "_shape" in saved else saved["shape"]
        if shape[0] * shape[1] * 8 > MAX_BYTES:
            raise ValueError(_("a matrix is too large"))
        matrix = getattr(sparse, self.layout)((saved["data"], saved["indices"], saved["indptr"]), shape=shape)
        matrix.check_format()
        return matrix.toarray()


class _StoredRows(_StoredColumns):
    layout = "csr_matrix"


_ALLOWED: dict[tuple[str, str], Any] = {
    ("chumpy", "Ch"): _Stored,
    ("scipy", "csc_matrix"): _StoredColumns,
    ("scipy", "csc_array"): _StoredColumns,
    ("scipy", "csr_matrix"): _StoredRows,
    ("scipy", "csr_array"): _StoredRows,
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "dtype"): np.dtype,
    ("numpy", "_reconstruct"): np.zeros(1).__reduce__()[0],
    ("numpy", "_frombuffer"): np.zeros(1).__reduce_ex__(5)[0],
    ("numpy", "scalar"): np.float64(0).__reduce__()[0],
    ("_codecs", "encode"): _codecs.encode,
    **{(module, "_reconstructor"): vars(copyreg)["_reconstructor"] for module in ("copy_reg", "copyreg")},
    **{(module, kind.__name__): kind for module in ("__builtin__", "builtins") for kind in (object, set)},
}
"""By top-level package, because NumPy and SciPy have renamed their inner modules since SMPL was published."""


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        allowed = _ALLOWED.get((module.partition(".")[0], name))
        if allowed is None:
            raise pickle.UnpicklingError(
                _(
                    "it names {module}.{name}, which no SMPL file needs and which could run code",
                    module=module,
                    name=name,
                )
            )
        return allowed


def _unpickled(file: IO[bytes]) -> Any:
    return _ArrayUnpickler(file, encoding="latin1").load()


def _member(file: IO[bytes]) -> Any:
    """Read one .npy. SMPL files converted to .npz often keep their sparse regressor as a pickled object."""
    major = np.lib.format.read_magic(file)[0]
    read_header = np.lib.format.read_array_header_1_0 if major == 1 else np.lib.format.read_array_header_2_0
    if read_header(file)[2].hasobject:
        return _unpickled(file)[()]
    file.seek(0)
    return np.lib.format.read_array(file)


def _require_small(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            _(
                "it holds {size_mb:.0f} MB, and a body may hold {limit_mb:.0f} MB",
                size_mb=size / 1e6,
                limit_mb=MAX_BYTES / 1e6,
            )
        )


def _contents(path: Path) -> dict[str, Any]:
    _require_small(path.stat().st_size)
    if path.suffix.lower() == ".pkl":
        with path.open("rb") as file:
            return dict(_unpickled(file))
    with zipfile.ZipFile(path) as archive:
        _require_small(sum(member.file_size for member in archive.infolist()))
        return {name[:-4]: _member(archive.open(name)) for name in archive.namelist() if name.endswith(".npy")}


def read_arrays(path: Path) -> dict[str, Any]:
    """Return what an .npz or a .pkl holds, by name, with sparse matrices made dense."""
    require_file(path)
    try:
        return {name: value.array() if isinstance(value, _Stored) else value for name, value in _contents(path).items()}
    except (
        pickle.UnpicklingError, zipfile.BadZipFile, zlib.error,
        EOFError, ValueError, TypeError, LookupError, AttributeError, MemoryError, OverflowError,
    ) as error:  # fmt: skip
        raise InputError(
            _(
                "{path} is not a body (ours as .npz, or SMPL's as .pkl or .npz): {reason}.",
                path=path,
                reason=reason_of(error),
            )
        ) from error
