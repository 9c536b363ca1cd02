"""Taking a template from a frame of the user's own recording."""

from dataclasses import dataclass, replace

import numpy as np

from ...capture.recording import Recording
from ...capture.timing import usual_interval_s
from ...core.errors import InputError
from ...core.formats.tables import name_key
from ...core.joints import JOINT_NAMES, Source
from ...core.joints import Joint as J
from ...core.language import _
from ...posture.labels import posture_name
from ...posture.model import PostureModel, load_model
from ...posture.templates import Templates
from ..offline.recording import observe
from ..settings import TrackSettings


@dataclass(frozen=True)
class TemplateParameters:
    lead_in_s: float = 1.0
    """This much is tracked before the frame, so that the person's size and pose have settled. Chosen."""


TEMPLATE = TemplateParameters()
_LEGS = [[J.LEFT_KNEE, J.LEFT_ANKLE], [J.RIGHT_KNEE, J.RIGHT_ANKLE]]
_LIMBS = (*_LEGS[0], *_LEGS[1], J.LEFT_ELBOW, J.LEFT_WRIST, J.RIGHT_ELBOW, J.RIGHT_WRIST)


@dataclass(frozen=True, eq=False)
class AddedTemplate:
    """A model with one more template, and the frame that it came from."""

    model: PostureModel
    posture: str
    frame: int
    unseen: tuple[str, ...]
    """Joints of the limbs that the frame did not show, and that are therefore no better than they were."""


def add_template(
    recording: Recording, time_s: float, posture: str | None = None, settings: TrackSettings | None = None
) -> AddedTemplate:
    """Return a posture model with one frame's pose added as the first template of a posture.

    Args:
        recording: Shows the pose.
        time_s: Of the frame.
        posture: Whose template it becomes. By default it is the posture that the frame is classified as.
        settings: How to track. Their ``model`` is the one that is added to.
    """
    settings = settings or TrackSettings()
    model, times_s, slack_s = load_model(settings.model), recording.time_s, usual_interval_s(recording.time_s)
    classes = {name_key(name): name for name in model.classes}
    if posture is not None and name_key(posture_name(posture)) not in classes:
        raise InputError(
            _(
                "No posture named {posture!r}. Choose from: {names}. `ergodepth train` adds a class.",
                posture=posture,
                names=", ".join(model.classes),
            )
        )
    if not times_s[0] - slack_s <= time_s <= times_s[-1] + slack_s:
        raise InputError(
            _(
                "{path} runs from {first_s:.2f} to {last_s:.2f} s, and has no {time_s:g} s.",
                path=recording.path,
                first_s=times_s[0],
                last_s=times_s[-1],
                time_s=time_s,
            )
        )
    frame = int(np.abs(times_s - time_s).argmin())
    *_lead_in, seen = observe(
        recording, settings, range(int(np.searchsorted(times_s, times_s[frame] - TEMPLATE.lead_in_s)), frame + 1)
    )
    place = _("{path} at {time_s:.2f} s", path=recording.path, time_s=seen.time_s)
    if not np.isfinite(seen.descriptor).all():
        raise InputError(_("Nobody was found in {place}. Choose another moment.", place=place))
    unseen = tuple(JOINT_NAMES[joint] for joint in _LIMBS if seen.sources[joint] != Source.MEASURED)
    if (seen.sources[_LEGS] != Source.MEASURED).any(1).all():
        raise InputError(
            _("{place} shows neither leg whole. Choose a moment with the whole body in view.", place=place)
        )
    name = classes.get(name_key(posture_name(posture or seen.posture)))
    if name is None:
        raise InputError(_("The pose in {place} fits no posture. Name one with --posture.", place=place))
    added = Templates(np.array([name]), seen.rotvecs[None].astype(np.float32))
    return AddedTemplate(replace(model, templates=added.joined(model.templates)), name, frame, unseen)
