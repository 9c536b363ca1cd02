"""What the live window tells the worker."""

import numpy as np

from ergodepth.ergonomics.assessment import assess
from ergodepth.ergonomics.task.rows import Task, TaskRow
from ergodepth.results import causes
from ergodepth.results.advice import FOR_CAUSE, advice_of
from ergodepth.results.readout import readout_at
from ergodepth.results.result import Result
from ergodepth.simulate.actions import action_sequence
from ergodepth.simulate.shot import SMALL, Shot


def live_rounds(result, task, every):
    for stop in range(every, len(result.motion.time_s), every):
        scores = assess(result.motion.at(np.arange(stop)), result.body, task, live=True)
        yield scores, advice_of(scores, stop - 1), readout_at(scores, stop - 1)


def test_the_worker_is_told_the_windows_risk_or_that_of_a_named_action(lift_between_rests):
    warned = []
    for scores, advice, said in live_rounds(lift_between_rests, Task((TaskRow(load_kg=18),)), 8):
        assert advice.risk > said.risk if advice.ended else advice.risk == said.risk
        assert (said.title == "Action under way") == (scores.under_way is not None)
        warned += [advice] * advice.of_lift
    assert warned[0].ended.startswith("Lift 18 kg") and warned[0].action == FOR_CAUSE[warned[0].cause]


def test_sitting_down_raises_no_alarm_that_lasts():
    sitting = action_sequence(1, Shot(SMALL, fps=10), ["sit"])
    assert not any(
        advice.part and advice.settled for _, advice, _ in live_rounds(Result(sitting.truth, sitting.body), Task(), 6)
    )


def test_every_cause_of_force_has_something_that_the_worker_can_do():
    named = [each.cause for each in vars(causes).values() if isinstance(each, causes.Cause) and each.hazard == "force"]
    assert {*named, *(cause for cause, _ in causes._OF_LIFTS.values())} <= FOR_CAUSE.keys()
