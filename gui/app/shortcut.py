"""ergodepth's entry in the Start menu, the Applications folder or the desktop's menu. It starts with no console."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_data_path

from ...core.errors import UnavailableError
from ...core.language import _, languages, translated

_PURPOSE = _("Ergonomic assessment from one depth camera")
_ARGUMENTS = ("-m", "ergodepth", "app")
_MAKE_LINK = (
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:LINK); $link.TargetPath = $env:TARGET; "
    "$link.Arguments = $env:ARGUMENTS; $link.IconLocation = $env:ICON; $link.WorkingDirectory = $env:USERPROFILE; "
    "$link.Save()"
)
"""PowerShell. The paths come in its environment, so that no letter of theirs needs quoting."""


def shortcut_path(platform: str = sys.platform) -> Path:
    """Return where this user's entry is, or would be."""
    if platform == "win32":
        return Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs", "ergodepth.lnk")
    if platform == "darwin":
        return Path.home() / "Applications" / "ergodepth.app"
    return user_data_path() / "applications" / "ergodepth.desktop"


def add_shortcut(platform: str = sys.platform) -> Path:
    """Write the entry for this installation, for this user alone, and return its path."""
    path = shortcut_path(platform)
    path.parent.mkdir(parents=True, exist_ok=True)
    {"win32": _write_link, "darwin": _write_bundle}.get(platform, _write_desktop_entry)(path)
    return path


def remove_shortcut(platform: str = sys.platform) -> Path:
    """Take the entry away, if there is one, and return its path."""
    path = shortcut_path(platform)
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    return path


def _icon(path: Path) -> Path:
    from ..toolkit.emblem import emblem

    path.parent.mkdir(parents=True, exist_ok=True)
    emblem(256 if path.suffix != ".icns" else 1024).save(path)
    return path


def _write_desktop_entry(path: Path) -> None:
    """By the Desktop Entry Specification, which escapes once for quoting and once more for any string."""
    program = re.sub(r'(["`$\\])', r"\\\1", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    lines = [
        "[Desktop Entry]", "Type=Application", "Name=ergodepth", f"Comment={_PURPOSE}",
        *(f"Comment[{lang}]={translated(_PURPOSE, lang)}" for lang in languages()[1:]),
        f'Exec="{program}" {" ".join(_ARGUMENTS)} %f',
        f"Icon={_icon(user_data_path('ergodepth', appauthor=False) / 'ergodepth.png')}",
        "Terminal=false", "Categories=Science;", "",
    ]  # fmt: skip
    path.write_text("\n".join(lines), encoding="utf-8")


def _write_bundle(path: Path) -> None:
    _icon(path / "Contents" / "Resources" / "ergodepth.icns")
    about = {
        "CFBundleName": "ergodepth", "CFBundleIdentifier": "local.ergodepth", "CFBundlePackageType": "APPL",
        "CFBundleExecutable": "ergodepth", "CFBundleIconFile": "ergodepth.icns", "NSHighResolutionCapable": True,
    }  # fmt: skip
    (path / "Contents" / "Info.plist").write_bytes(plistlib.dumps(about))
    (script := path / "Contents" / "MacOS" / "ergodepth").parent.mkdir(exist_ok=True)
    script.write_text(f"#!/bin/sh\nexec {shlex.join([sys.executable, *_ARGUMENTS])}\n", encoding="utf-8")
    script.chmod(0o755)


def _write_link(path: Path) -> None:
    """pythonw.exe is Python with no console."""
    values = {
        "LINK": str(path),
        "TARGET": str(Path(sys.executable).with_name("pythonw.exe")),
        "ARGUMENTS": " ".join(_ARGUMENTS),
        "ICON": str(_icon(user_data_path("ergodepth", appauthor=False) / "ergodepth.ico")),
    }
    command = ["powershell", "-NoProfile", "-NonInteractive", "-Command", _MAKE_LINK]
    made = subprocess.run(command, env=os.environ | values, capture_output=True, errors="replace", check=False)
    if made.returncode:
        raise UnavailableError(_("Windows did not make the shortcut: {reason}", reason=made.stderr.strip()))
