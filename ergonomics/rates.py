"""How often each kind of action is seen in each task."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from .work import ObservedWork


@dataclass(frozen=True)
class Rate:
    """Of one kind of action in one task."""

    count: int
    watched_s: float
    """The task's scored time."""

    @property
    def per_min(self) -> float | None:
        """None for a single action, which shows no rhythm."""
        return min(60 * self.count / self.watched_s, 60) if self.count > 1 else None


def action_rates(work: ObservedWork) -> dict[tuple[str, str], Rate]:
    """Return the rates, by the task's name and the kind."""
    counts, watched_s = Counter[tuple[str, str]](), defaultdict[str, float](float)
    for segment in work.segments:
        counts[name := work.conditions.at(segment.middle).name, segment.kind] += 1
        watched_s[name] += float(work.duration_s[segment.frames].sum())
    return {(name, kind): Rate(count, max(watched_s[name], 1e-9)) for (name, kind), count in counts.items()}
