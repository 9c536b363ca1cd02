"""The posture models that come with the package, which a user names in place of a file."""

from pathlib import Path

SHIPPED = {name: Path(__file__).parent / "data" / f"postures-{name}.npz" for name in ("learned", "pose", "silhouette")}
"""By their features."""


def model_file(path: Path | str | None) -> Path | None:
    """Return None for a shipped model. A file of such a name comes first."""
    return None if path is None or (str(path).lower() in SHIPPED and not Path(path).is_file()) else Path(path)
