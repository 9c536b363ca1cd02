"""OpenGL contexts with no window, and shader programs."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import moderngl
import numpy as np

from ..core.arrays import Bytes, Floats
from ..core.errors import UnavailableError
from ..core.language import _

OPENGL_HELP = _(
    "Update the graphics driver, or on Debian and Ubuntu run: sudo apt install libegl1 libgl1 libgl1-mesa-dri"
)


@contextmanager
def offscreen_context() -> Iterator[moderngl.Context]:
    """Yield a current OpenGL 3.3 context that needs no display."""
    # The runtime names are there wherever Mesa is; the default names come only with its development packages.
    egl: dict[str, Any] = {"backend": "egl", "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
    try:
        context = moderngl.create_context(require=330, standalone=True, **(egl if sys.platform == "linux" else {}))
    except Exception as error:  # moderngl raises nothing narrower.
        raise UnavailableError(
            _("OpenGL 3.3 is not available ({error}). {advice}", error=error, advice=OPENGL_HELP)
        ) from error
    try:
        with context:  # While it is current, even if released, no window's context can be.
            yield context
    finally:
        context.release()


def opengl_renderer() -> str:
    """Return the name of what draws, or raise ``UnavailableError`` saying what to install. Needs no display."""
    with offscreen_context() as context:
        return str(context.info["GL_RENDERER"])


def is_software(renderer: str) -> bool:
    """Tell from OpenGL's renderer string whether the CPU draws, in which case multisampling costs too much."""
    return any(name in renderer.lower() for name in ("llvmpipe", "softpipe", "swiftshader", "software", "basic render"))


def load_program(context: moderngl.Context, name: str, **defines: int) -> moderngl.Program:
    """Compile ``data/<name>.glsl``, which holds a VERTEX and a FRAGMENT part."""
    source = (Path(__file__).parent / "data" / f"{name}.glsl").read_text(encoding="utf-8")
    head = "#version 330\n" + "".join(f"#define {key} {value}\n" for key, value in defines.items())
    return context.program(f"{head}#define VERTEX\n{source}", f"{head}#define FRAGMENT\n{source}")


def set_uniforms(program: moderngl.Program, **values: Floats | float) -> None:
    """Set float uniforms. Matrices are NumPy's, with the translation in the last column."""
    for name, value in values.items():
        program[name].write(np.asarray(value, np.float32).T.tobytes())  # type: ignore[union-attr]


def read_picture(framebuffer: moderngl.Framebuffer) -> Bytes:
    """Return a framebuffer's (rows, columns, 3) RGB, top row first."""
    columns, rows = framebuffer.viewport[2:]
    pixels = np.frombuffer(framebuffer.read(framebuffer.viewport, components=4), np.uint8)
    return np.asarray(cv2.flip(cv2.cvtColor(pixels.reshape(rows, columns, 4), cv2.COLOR_RGBA2RGB), 0), np.uint8)
