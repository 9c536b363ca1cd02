"""The timeline's strip of actions, at a cost that follows its width and not the number of actions."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.joints import Source
from ...ergonomics.actions.rating import Action
from ...render.colours import BACKDROP, SOURCE, action_colour

_STRIPE = 4
_REVIEW_SHARE = 0.25
"""Of the strip's height is the bar under an action for review."""
_LEAST_PARTED = 4
"""A narrower action, in columns, gets no line before it."""


class ActionStrip:
    """A proposed action is striped, and one for review has a bar in the colour of a template's joints."""

    def __init__(self, actions: Sequence[Action], under_way: Action | None) -> None:
        edges = np.array([(each.segment.start, each.segment.stop) for each in actions], int).reshape(-1, 2)
        self._starts, self._stops = edges.T
        self._colours = np.array([action_colour("" if each is under_way else each.kind) for each in actions])
        marks = [(each.proposed, each.guessed and not each.dismissed) for each in actions]
        marks = [(False, False) if each is under_way else mark for each, mark in zip(actions, marks, strict=True)]
        self._marked_before = np.cumsum([(False, False), *marks], axis=0)

    def paint(self, band: Floats, first: Ints, stop: Ints) -> Ints:
        """Paint the (height, columns, 3) band, whose columns hold the frames from ``first`` up to ``stop``.

        Return the (columns,) index of the action in the middle of each; -1 where there is none.
        """
        if not len(self._stops):
            return np.full(len(first), -1)
        middle = (first + stop - 1) // 2
        index = np.searchsorted(self._stops, middle, side="right").clip(max=len(self._stops) - 1)
        index[(middle < self._starts[index]) | (middle >= self._stops[index])] = -1
        band[:, index >= 0] = self._colours[index[index >= 0]]
        # A column is marked if any of its actions is, so that none is hidden in a long recording.
        touched = np.searchsorted(self._stops, first, side="right"), np.searchsorted(self._starts, stop)
        proposed, for_review = (self._marked_before[touched[1]] > self._marked_before[touched[0]]).T
        rows, columns = np.indices(band.shape[:2])
        stripes = proposed & ((rows + columns) // _STRIPE % 2 == 0)
        band[stripes] = 0.6 + 0.4 * band[stripes]
        band[-round(_REVIEW_SHARE * len(band)) :, for_review] = SOURCE[Source.TEMPLATE]
        changes = np.flatnonzero(np.diff(index)) + 1
        band[:, changes[np.diff(changes, append=len(index)) >= _LEAST_PARTED]] = BACKDROP
        return index
