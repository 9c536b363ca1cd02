"""The outcome of tracking: a motion for everyone who was seen."""

from dataclasses import dataclass

from ..core.faults import CameraFault
from ..core.language import Text, _
from ..core.lazy import LazySequence
from ..core.motion import Motion
from ..tracking.tracks.association import ASSOCIATION
from ..tracking.tracks.reidentification import REIDENTIFICATION, Identities, Person
from .frame_log import FrameLog
from .settings import Bodies, TrackSettings


@dataclass(frozen=True, eq=False)
class People:
    """Everyone who was tracked. A motion has a row for every frame, so each is made only when it is asked for."""

    settings: TrackSettings
    bodies: Bodies
    frames: FrameLog
    identities: Identities
    faults: tuple[CameraFault, ...]
    overflowed: bool
    """Whether someone was left out because too many were in view at once."""
    forgot_someone: bool
    """Whether someone was left out because too many came by in all."""
    remarks: tuple[Text, ...]
    """On the depth and the camera's view."""

    @property
    def main(self) -> Motion:
        """The chosen person, or else whoever was longest in clear view. With no such person, every frame is empty."""
        return self.motion_of(self.identities.main)

    @property
    def others(self) -> LazySequence[Motion]:
        """Everyone else, in the order in which they came."""
        return LazySequence(self.identities.others, self.motion_of)

    def motion_of(self, person: Person | None, last_s: float | None = None) -> Motion:
        """Return the motion of a ``person``, or an empty one for None. With ``last_s``, only so many last seconds."""
        return self.frames.motion(
            [tracklet.poses for tracklet in person.tracklets] if person else [],
            person.body if person else self.bodies["female"].shaped(),
            self.faults,
            0 if last_s is None else self.frames.first_within(last_s),
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """What every person's result should state."""
        notes = [*self.settings.time_notes, *self.remarks]
        if area_m := self.settings.area_m:
            edges_m = dict(zip(("left", "right", "near", "far"), area_m, strict=True))
            notes.append(
                _(
                    "Only the floor from {left:g} to {right:g} m across and {near:g} to {far:g} m away was analysed.",
                    **edges_m,
                )
            )
        if self.overflowed:
            notes.append(
                _(
                    "More than {most} people were in view at once, and the rest were left out.",
                    most=ASSOCIATION.most_in_view,
                )
            )
        if self.forgot_someone:
            notes.append(
                _(
                    "More than {most} people came by, and those seen least have no result.",
                    most=REIDENTIFICATION.most_remembered,
                )
            )
        return tuple(notes)
