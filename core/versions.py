"""The check that a stored file is not from a later release than this one."""

from pathlib import Path

from .errors import InputError
from .language import _


def require_version(path: Path, version: int, newest: int) -> None:
    """Refuse the file or folder at ``path`` if its format ``version`` is above ``newest``. Older ones still open."""
    if version > newest:
        raise InputError(
            _(
                "{path} has format version {version}, and this ergodepth reads up to {newest}. Update it.",
                path=path,
                version=version,
                newest=newest,
            )
        )
