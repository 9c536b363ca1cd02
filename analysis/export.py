"""Writing a result in the format that a file's name asks for."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.files import is_same_file, written_whole
from ..core.formats.tables import write_table
from ..core.language import ENGLISH, _, require_language
from ..render.following import SCENE_VIEWS, SceneView
from ..reports.document.writing import DOCUMENT_SUFFIXES, write_document
from ..results.export.timing import SPAN_COLUMNS, even_clip, held_clip, unmeasured_spans
from ..results.result import Result
from ..results.store.files import load_result

if TYPE_CHECKING:
    from ..avatar.character import Character

SUFFIXES = (*DOCUMENT_SUFFIXES, ".bvh", ".glb", ".npz", ".trc", ".c3d", ".mp4", ".xlsx")
_VIDEO_PIXELS = range(120, 4097, 2)


@dataclass(frozen=True)
class ExportSettings:
    """The choices that only some formats have. The others pass them over."""

    lang: str | None = None
    """Of the report, the workbook and the video's caption. With None, the result's own."""
    view: SceneView = "free"
    size: tuple[int, int] = (1280, 720)
    """The video's columns and rows."""
    centimetres: bool = False
    """BVH's unit, instead of metres."""
    smpl_x: bool = False
    """Write .npz for SMPL-X's 55 joints, as its Blender add-on wants."""
    appendix: bool = False
    """Whether a report in PDF or Word has it."""
    signature: bytes | None = None
    """A JPEG picture, which a report shows over its line to sign on."""

    def __post_init__(self) -> None:
        require_language(self.lang or ENGLISH)
        if self.view not in SCENE_VIEWS:
            raise InputError(
                _("No view named {name!r}. Choose from: {known}.", name=self.view, known=", ".join(SCENE_VIEWS))
            )
        if not all(side in _VIDEO_PIXELS for side in self.size):
            raise InputError(
                _("A video's width and height must be even numbers from 120 to 4096, not {size}.", size=self.size)
            )


def export(
    result: Result | Path | str,
    path: Path | str,
    settings: ExportSettings | None = None,
    *,
    avatar: "Character | Path | str | None" = None,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Write any of ``SUFFIXES``, whole or not at all."""
    path, settings = Path(path), settings or ExportSettings()
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            _("Cannot write {path}: an export's name must end in {known}.", path=path, known=", ".join(SUFFIXES))
        )
    if avatar is not None and suffix not in (".glb", ".mp4"):
        raise InputError(_("An avatar needs a .glb or an .mp4: {suffix} holds no mesh.", suffix=suffix))
    result = result if isinstance(result, Result) else load_result(result)
    lang = settings.lang or result.lang
    if any(
        isinstance(source, Path | str) and is_same_file(path, Path(source)) for source in (result.recording, avatar)
    ):
        raise InputError(_("{path} is what the export is made from. Write to another name.", path=path))
    with written_whole(path, overwrite=overwrite) as scratch:
        if suffix in DOCUMENT_SUFFIXES:
            from ..reports.assessment.page import report_of

            write_document(report_of(result, signed=settings.signature), scratch, lang, appendix=settings.appendix)
        elif suffix == ".bvh":
            _write_bvh(result, scratch, path.with_suffix(".sources.csv"), settings, overwrite=overwrite)
        elif suffix == ".trc":
            from ..results.export.points import write_trc

            write_trc(even_clip(result.motion), result.body.joints_m, scratch, path.name)
        elif suffix == ".c3d":
            from ..results.export.points import write_c3d

            write_c3d(even_clip(result.motion), result.body.joints_m, scratch)
        elif suffix == ".npz":
            from ..results.export.smpl import write_smpl

            write_smpl(even_clip(result.motion), result.body, scratch, smpl_x=settings.smpl_x)
        elif suffix == ".glb":
            from ..results.export.gltf import write_gltf

            write_gltf(held_clip(result.motion), result.body, scratch, _character(avatar), result.scene or ())
        elif suffix == ".mp4":
            from ..results.export.video import write_video

            write_video(
                even_clip(result.motion), result, scratch, character=_character(avatar),
                view=settings.view, size=settings.size, lang=lang, progress=progress,
            )  # fmt: skip
        else:
            from ..reports.assessment.workbook import write_workbook

            write_workbook(result, scratch, lang)


def _character(avatar: "Character | Path | str | None") -> "Character | None":
    if not isinstance(avatar, Path | str):
        return avatar
    from ..avatar.driving import drivable_character

    return drivable_character(Path(avatar))


def _write_bvh(result: Result, path: Path, sources: Path, settings: ExportSettings, *, overwrite: bool) -> None:
    """BVH has no room for a remark, so what was not measured is listed in a file beside it."""
    from ..results.export.bvh import write_bvh

    clip = even_clip(result.motion)
    with written_whole(sources, overwrite=overwrite) as scratch:
        write_table(scratch, SPAN_COLUMNS, unmeasured_spans(clip))
        write_bvh(clip, result.body.joints_m, path, centimetres=settings.centimetres)
