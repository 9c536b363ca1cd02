"""Everyone who was tracked."""

from dataclasses import dataclass

from ..core.faults import CameraFault
from ..core.language import _
from ..core.lazy import LazySequence
from ..core.motion import Motion
from ..tracking.tracks.association import MOST_AT_ONCE
from ..tracking.tracks.reidentification import MOST_PEOPLE, Person, Roster
from .frame_log import Timeline
from .settings import Bodies, TrackSettings


@dataclass(frozen=True, eq=False)
class People:
    """A motion has a row for every frame, so each is made when it is asked for."""

    settings: TrackSettings
    bodies: Bodies
    timeline: Timeline
    roster: Roster
    faults: tuple[CameraFault, ...]
    overflowed: bool
    """Whether someone was left out because too many were in view."""

    @property
    def main(self) -> Motion:
        """The one chosen, or else whoever is longest in clear view. It has nobody in it if there is no such person."""
        return self.motion_of(self.roster.main)

    @property
    def others(self) -> LazySequence[Motion]:
        """In the order in which they came."""
        return LazySequence(self.roster.others, self.motion_of)

    def motion_of(self, person: Person | None, last_s: float | None = None) -> Motion:
        timeline = self.timeline
        return timeline.motion(
            [track.history for track in person.tracks] if person else [],
            person.body if person else self.bodies["female"].shaped(),
            self.faults,
            0 if last_s is None else timeline.first_within(last_s),
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """What every person's result should state."""
        notes = list[str]()
        if between_s := self.settings.between_s:
            notes.append(
                _(
                    "Only the time from {start_s:g} s to {end_s:g} s was analysed.",
                    start_s=between_s[0],
                    end_s=between_s[1],
                )
            )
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
                _("More than {most} people were in view at once, and the rest were left out.", most=MOST_AT_ONCE)
            )
        if self.roster.forgotten:
            notes.append(_("More than {most} people came by, and those seen least have no result.", most=MOST_PEOPLE))
        return tuple(notes)
