"""What the window says of a result. It is worked out off the window's thread, since it may score once more."""

from dataclasses import dataclass

from ...core.language import Text
from ...ergonomics.actions.elements import Element
from ...ergonomics.actions.rating import Action
from ...reports.verdict import Verdict, unseen_time, verdict_of
from ...results.result import Result


@dataclass(frozen=True, eq=False)
class Overview:
    """A scored result, with its verdict in words and what waits for the assessor."""

    result: Result
    verdict: Verdict
    for_review: tuple[Action, ...]
    proposed: tuple[Action, ...]
    """The first action of each move that waits to be confirmed, in order of time."""
    element_of: dict[Action, Element]
    """By each action of the result's assessment."""
    unapplied: int
    """How many actions have a chosen method that could not be applied."""
    unseen: list[Text]
    """A warning, if much of the recording has no worker in it."""

    @property
    def waiting(self) -> int:
        """How many actions wait to be confirmed or reviewed."""
        return len(self.proposed) + len(self.for_review)


def overview_of(result: Result) -> Overview:
    """Score a result, and word its verdict."""
    findings, proposed = result.findings, dict[int, Action]()
    for action in result.assessment.actions:
        for lift in (lift for lift in action.segment.lifts if lift.proposed):
            proposed.setdefault(lift.origin.frame, action)
    element_of = {action: element for element in findings.elements for action in element.actions}
    unapplied = sum(action.segment.method not in (None, action.method) for action in element_of)
    moves = (*dict.fromkeys(proposed.values()),)
    return Overview(result, verdict_of(result), findings.for_review, moves, element_of, unapplied, unseen_time(result))
