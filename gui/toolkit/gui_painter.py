"""Dear ImGui's draw lists, through moderngl. The library's own painter needs PyOpenGL, which is slow."""

import ctypes

import cv2
import moderngl
import numpy as np
from imgui_bundle import imgui

from ...core.arrays import Bytes
from ...render.opengl import load_program, set_uniforms

_FILTERS = (moderngl.NEAREST, moderngl.NEAREST), (moderngl.LINEAR, moderngl.LINEAR)


class GuiPainter:
    """Owns the buffers and textures of the panels, which live as long as the context."""

    def __init__(self, context: moderngl.Context) -> None:
        self._context = context
        self._program = load_program(context, "panels")
        self._vertices, self._indices = (context.buffer(reserve=1 << 16, dynamic=True) for _ in range(2))
        content = [(self._vertices, "2f 2f 4f1", "place", "uv", "colour")]
        self._array = context.vertex_array(self._program, content, self._indices, imgui.INDEX_SIZE)
        self._textures: dict[int, moderngl.Texture] = {}
        self._pictures: dict[str, tuple[Bytes, moderngl.Texture]] = {}
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures

    def picture(self, name: str, rgb: Bytes, *, smooth: bool = False) -> imgui.ImTextureRef:
        """Return a texture of (rows, columns, 3) ``rgb``, uploading only if ``name`` last held another array."""
        shown, texture = self._pictures.get(name, (None, None))
        if texture is not None and texture.size != rgb.shape[1::-1]:
            self._textures.pop(texture.glo).release()
            texture = None
        texture = texture or self._new_texture(rgb.shape[1], rgb.shape[0])
        if shown is not rgb:
            texture.filter = _FILTERS[smooth]
            texture.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA))
        self._pictures[name] = rgb, texture
        return imgui.ImTextureRef(texture.glo)

    def _new_texture(self, columns: int, rows: int) -> moderngl.Texture:
        texture = self._context.texture((columns, rows), 4)
        texture.repeat_x = texture.repeat_y = False
        self._textures[texture.glo] = texture
        return texture

    def _update_atlases(self, scale: float) -> None:
        """ImGui adds glyphs to its atlas as text first needs them, which is how any Hangul syllable can show."""
        for atlas in imgui.get_platform_io().textures:
            if atlas.status == imgui.ImTextureStatus.want_create:
                atlas.set_tex_id(self._new_texture(atlas.width, atlas.height).glo)
            if atlas.status in (imgui.ImTextureStatus.want_create, imgui.ImTextureStatus.want_updates):
                self._textures[atlas.tex_id].write(np.asarray(atlas.get_pixels_array()))
                # At a scale of 1 letters lie on the pixels, and not filtering spares software OpenGL 3 ms.
                self._textures[atlas.tex_id].filter = _FILTERS[scale != 1]
                atlas.status = imgui.ImTextureStatus.ok
            elif atlas.status == imgui.ImTextureStatus.want_destroy:
                self._textures.pop(atlas.tex_id).release()
                atlas.set_tex_id(0)
                atlas.status = imgui.ImTextureStatus.destroyed

    def paint(self, data: imgui.ImDrawData, target: moderngl.Framebuffer, size: tuple[int, int]) -> None:
        """Draw over the ``size`` (columns, rows) pixels of ``target``."""
        scale = data.framebuffer_scale.x
        self._update_atlases(scale)
        target.viewport = (0, 0, *size)
        target.use()
        opaque = {texture.glo for _, texture in self._pictures.values()}
        set_uniforms(self._program, size=np.array([data.display_size.x, data.display_size.y]))
        for commands in data.cmd_lists:
            for buffer, content, width in (
                (self._vertices, commands.vtx_buffer, imgui.VERTEX_SIZE),
                (self._indices, commands.idx_buffer, imgui.INDEX_SIZE),
            ):
                buffer.orphan(max(buffer.size, content.size() * width))
                buffer.write(ctypes.string_at(content.data_address(), content.size() * width))
            for command in commands.cmd_buffer:
                clip = command.clip_rect
                left, top, right, bottom = (round(edge * scale) for edge in (clip.x, clip.y, clip.z, clip.w))
                if right > left and bottom > top:
                    target.scissor = (left, size[1] - bottom, right - left, bottom - top)
                    self._context.enable_only(moderngl.NOTHING if command.get_tex_id() in opaque else moderngl.BLEND)
                    self._textures[command.get_tex_id()].use(0)
                    self._array.render(moderngl.TRIANGLES, command.elem_count, first=command.idx_offset)
