"""Cutting simulated work into actions, proposing lifts, and the assessor's edits."""

from dataclasses import replace
from functools import cache
from itertools import groupby, pairwise, product

import numpy as np
import pytest

from ergodepth.body.stance import Arm, Leg, Stance
from ergodepth.core.joints import Source
from ergodepth.ergonomics import ACTION_KINDS, Task, TaskRow, assess, findings_of
from ergodepth.ergonomics.actions import segmentation
from ergodepth.ergonomics.actions.decoding import decode
from ergodepth.ergonomics.actions.key_posture import key_posture
from ergodepth.simulate.actions import action_sequence
from ergodepth.simulate.handling import handling
from ergodepth.simulate.shot import SMALL, Shot

SEED = 0
UPRIGHT, STOOP = Stance(), Stance(80, 30, neck=(25, 0, 0), arms=(Arm(70, 0), Arm(10)))
SIGNED = {"reason": "Seen on site", "assessor": "A"}
EPISODES = ("reach", "lift", "lower", "carry"), ("push", "pull", "hold"), ("hand_work", "sit", "crawl")


@cache
def filmed(*episodes):
    return action_sequence(SEED, Shot(SMALL, fps=15), episodes)


def assessed(*episodes, rows=(), seen=True, live=False, until_s=np.inf):
    take = filmed(*episodes)
    motion = take.truth.at(np.flatnonzero(take.truth.time_s < until_s))
    return assess(motion if seen else replace(motion, load_m=np.nan * motion.load_m), take.body, Task(rows), live=live)


def work(assessment):
    return [action.kind for action in assessment.actions if action.kind not in ("walk", "rest")]


@pytest.mark.parametrize("seed", range(6))
def test_the_decoder_finds_the_best_path_whose_states_last(seed):
    rng, least = np.random.default_rng(seed), (1, 2, 3)
    evidence = rng.normal(size=(3, 7))

    def total(path):
        spells = [(state, len([*run])) for state, run in groupby(path)]
        lasting = all(length >= least[state] for state, length in spells)
        return evidence[path, range(7)].sum() - 0.4 * len(spells) if lasting else -np.inf

    assert total(decode([*evidence], least, 0.4).tolist()) == pytest.approx(
        max(map(total, product(range(3), repeat=7)))
    )


def test_the_key_posture_is_typical_of_the_hardest_part_and_no_flicker():
    points = np.array([1, 1, 9, 1, 1, 1, 1, 1, 5, 6, 7, 6, 5, 1])
    assert points[key_posture(points, np.zeros(14), points > 0, 5)] == 6
    assert key_posture(points, np.zeros(14), np.arange(14) < 8, 1) == 2


def test_every_kind_is_found_with_its_times():
    kinds, misses_s = set(), []
    for episodes in EPISODES:
        true, found = filmed(*episodes).actions, assessed(*episodes).actions
        for meant in true:
            action = next(each for each in found if each.end_s > (meant.start_s + meant.end_s) / 2)
            assert action.kind == meant.kind
            misses_s += [abs(action.start_s - meant.start_s), abs(action.end_s - meant.end_s)]
        assert len(found) <= len(true) + 1
        kinds |= {action.kind for action in found}
    assert kinds == set(ACTION_KINDS) and np.mean(np.round(misses_s, 3) <= 0.4) >= 0.85


@pytest.mark.parametrize("episodes", EPISODES)
def test_actions_cover_each_scored_frame_once_and_a_score_is_its_key_frames(episodes):
    found = assessed(*episodes, rows=(TaskRow(load_kg=8), TaskRow(4, 5, "exclude")))
    frames = np.concatenate([np.arange(len(found.time_s))[action.frames] for action in found.actions])
    assert frames.tolist() == np.flatnonzero(found.scored).tolist()
    for action in found.actions:
        assert found.action_at(action.key_frame) is action and (found.risk[action.frames] == action.risk).all()
        if action.method in found.scores:
            assert action.score == round(float(found.scores[action.method].value[..., action.key_frame].max()))


def test_sitting_down_is_no_risk_unless_it_is_done_often(acted, body):
    seated = Stance(-5, legs=(Leg(85, 80),) * 2)
    cycle = [(UPRIGHT, 5), (Stance(45, legs=(Leg(50, 70),) * 2), 0.7), (seated, 5)]
    once, often = (assess(acted(*cycle * times, (UPRIGHT, 2)), body) for times in (1, 4))
    assert work(once) == ["transfer"] * 2 and findings_of(once).verdict == "negligible" and once.reba.final.max() >= 4
    assert findings_of(often).deciding.kind == "transfer" and findings_of(often).strictest == "reba"


@pytest.mark.parametrize("episode", ["lift", "lower", "carry"])
def test_a_load_that_is_stated_and_not_seen_is_proposed_in_its_reaches(episode):
    (true,), rows = filmed(episode).lifts, (TaskRow(load_kg=12),)
    seen, unseen = (assessed(episode, rows=rows, seen=each) for each in (True, False))
    (lift,) = unseen.lifts
    assert lift.proposed and not seen.lifts[0].proposed and work(unseen) == work(seen)
    assert (lift.origin.v_m, lift.destination.v_m) == pytest.approx((true.origin.v_m, true.destination.v_m), abs=0.1)
    assert not unseen.worksheet.load_kg[: lift.origin.frame].any() and "confirmed" in findings_of(unseen).needs
    assert set(work(assessed(episode, seen=False))) == {"reach"}


def test_a_pick_with_one_hand_is_proposed_and_can_be_confirmed_or_denied(acted, body):
    motion, load = acted((UPRIGHT, 3), (STOOP, 1), (UPRIGHT, 3)), TaskRow(load_kg=15)
    proposed, confirmed, denied = (
        assess(motion, body, Task((load, *rows)))
        for rows in ((), *([TaskRow(2.5, 4.5, "action", action=kind)] for kind in ("lift", "reach")))
    )
    assert [lift.proposed for lift in (*proposed.lifts, *confirmed.lifts)] == [True, False]
    assert proposed.lifts[0].origin == confirmed.lifts[0].origin and proposed.lifts[0].origin.v_m < 0.6
    assert (work(denied), denied.lifts, denied.holding.any()) == (["reach"], (), False)


def test_rising_from_long_work_at_the_floor_is_proposed_if_nothing_else_could_be(acted, body):
    found = assess(acted((UPRIGHT, 3), (STOOP, 6), (UPRIGHT, 3)), body, Task((TaskRow(load_kg=15),)))
    (lift,) = found.lifts
    assert lift.origin.v_m < 0.6 and lift.origin.time_s > 8 and work(found) == ["hold", "lift"]


def test_under_3_kg_a_move_is_a_reach_with_its_load():
    found = assessed("lift", rows=(TaskRow(load_kg=2.5),))
    assert [(a.kind, a.method, a.load_kg) for a in found.actions if a.method] == [("reach", "reba", 2.5)]


def test_a_trolley_that_is_taken_for_a_load_is_not_lifted():
    take = filmed("push")
    (push,) = (action for action in take.actions if action.kind == "push")
    load_m, during = (
        take.truth.load_m.copy(),
        (take.truth.time_s > push.start_s + 1) & (take.truth.time_s < push.end_s - 1),
    )
    load_m[during, 0], load_m[during, 1] = take.truth.joints_m[during, -2:].mean(1), 0.4
    found = assess(replace(take.truth, load_m=load_m), take.body)
    assert (work(found), found.lifts, found.holding.any()) == (["push"], (), False)


def test_live_an_action_is_known_when_it_ends():
    (true,) = (action for action in filmed("reach").actions if action.kind == "reach")
    during = assessed("reach", live=True, until_s=(true.start_s + true.end_s) / 2)
    assert during.under_way is during.actions[-1] and during.risk[during.under_way.segment.start] == 0
    after, offline = assessed("reach", live=True, until_s=true.end_s + 2), assessed("reach")
    scores = [[(a.kind, a.score) for a in each.actions if a.method] for each in (after, offline)]
    assert after.under_way is None and scores[0] == scores[1]


@pytest.fixture
def edited(acted, body):
    """Two stoops, from 3 to 5 s and from 8 to 10 s."""
    motion = acted((UPRIGHT, 3), (STOOP, 2), (UPRIGHT, 3), (STOOP, 2), (UPRIGHT, 3))
    return lambda *rows: assess(motion, body, Task(rows))


def test_the_assessor_changes_kinds_and_times_and_splits_and_merges(edited):
    def given(*actions):
        found = edited(*(TaskRow(start_s, end_s, "action", action=kind) for kind, start_s, end_s in actions))
        assert all(one.end_s == pytest.approx(other.start_s) for one, other in pairwise(found.actions))
        return [(a.kind, round(a.start_s), round(a.end_s), a.method) for a in found.actions if a.kind != "rest"]

    second = ("reach", 8, 10, "reba")
    assert given(("transfer", 3, 5)) == [("transfer", 3, 5, None), second]
    assert given(("reach", 3, 4), ("hand_work", 4, 5)) == [("reach", 3, 4, "reba"), ("hand_work", 4, 5, "rula"), second]
    assert given(("other", 3, 10)) == [("other", 3, 10, "reba")]
    # What is cut off an action is still scored where it is awkward.
    assert given(("rest", 2, 4.2)) == [("other", 4, 5, "reba"), second]


def test_the_assessor_chooses_the_method_and_the_key_posture(edited):
    found = edited(TaskRow(kind="action", method="owas", end_s=6), TaskRow(7, 11, "action", key_s=9.5))
    first, second = (action for action in found.actions if action.kind == "reach")
    assert (first.method, first.score, second.method, second.key_frame) == ("owas", 2, "reba", 95)
    unusable = edited(TaskRow(2, 6, "action", method="niosh")).action_at(40)
    assert (unusable.segment.method, unusable.method) == ("niosh", "reba")


def test_a_pin_a_dismissal_and_an_override_apply_to_the_action(edited):
    assert edited(TaskRow(0.5, 1, "pin", **SIGNED)).action_at(7).method == "reba"
    assert findings_of(edited(TaskRow(2, 11, "dismiss", **SIGNED))).verdict == "negligible"
    findings = findings_of(edited(TaskRow(8, 10, "override", item="reba_legs", value=4, **SIGNED)))
    assert len(findings.deciding.actions) == 1 and findings.deciding.typical.score > findings.elements[1].typical.score


def test_a_lift_on_the_knees_is_scored_by_reba_with_its_load(acted, body):
    kneeling = Stance(50, legs=(Leg(5, 95),) * 2, arms=(Arm(60, 10),) * 2)
    motion, knelt = (
        acted((UPRIGHT, 3), (kneeling, 2), (UPRIGHT, 3)),
        TaskRow(3, 5, "override", item="posture", value="kneel", **SIGNED),
    )
    light, heavy = (
        assess(motion, body, Task((TaskRow(4, 5.5, "lift", load_kg=kg), knelt))).action_at(45) for kg in (3, 15)
    )
    assert light.by_method["reba"].frame >= 40 and heavy.by_method["reba"].value > light.by_method["reba"].value


def test_a_load_that_is_seen_with_no_taking_up_is_not_taken_for_a_fact():
    take = filmed("lift", "reach")
    (true,), time_s, load_m = take.lifts, take.truth.time_s, take.truth.load_m.copy()
    walk = next(each for each in take.actions if each.kind == "walk" and each.start_s > true.destination.time_s)
    during = (time_s > walk.start_s - 0.5) & (time_s < walk.end_s)
    load_m[during, 0], load_m[during, 1] = take.truth.joints_m[during, -2:].mean(1), 0.4
    lifts = assess(replace(take.truth, load_m=load_m), take.body).lifts
    assert not lifts[0].proposed and all(each.proposed for each in lifts[1:])


def test_a_carry_that_is_made_a_walk_takes_its_lift_and_its_lowering_with_it():
    (carry,) = (each for each in assessed("carry").actions if each.kind == "carry")
    found = assessed("carry", rows=(TaskRow(carry.start_s, carry.end_s, "action", action="walk"),))
    assert (set(work(found)), found.lifts) == ({"reach"}, ())


def test_cutting_a_window_at_a_time_finds_the_same_actions(monkeypatch):
    take = filmed(*EPISODES[0])
    whole = assess(take.truth, take.body).actions
    monkeypatch.setattr(segmentation, "CUTTING", replace(segmentation.CUTTING, window_s=4, margin_s=12))
    windowed = assess(take.truth, take.body).actions
    assert take.truth.time_s[-1] > 12 + 2 * 4 and [each.kind for each in windowed] == [each.kind for each in whole]
    assert [each.start_s for each in windowed] == pytest.approx([each.start_s for each in whole], abs=0.15)


@pytest.mark.parametrize("seed", [4000, 4011, 4022])
def test_a_load_that_is_carried_at_arms_length_is_lifted_and_not_pushed(seed):
    take = handling(seed, Shot(SMALL, fps=15), loaded=True)
    found = assess(take.truth, take.body)
    assert len(found.lifts) == 1 and work(found) in (["lift"], ["lower"])


def test_a_lift_is_found_though_the_hands_seem_to_hold_its_load_long_after():
    take = action_sequence(2, Shot(SMALL, fps=15), ("lower", "reach"))
    (true,), time_s, load_m = take.lifts, take.truth.time_s, take.truth.load_m.copy()
    after = (time_s >= true.destination.time_s) & (time_s < true.destination.time_s + 3)
    load_m[after, 0], load_m[after, 1] = take.truth.joints_m[after, -2:].mean(1), 0.4
    (lift,) = assess(replace(take.truth, load_m=load_m), take.body).lifts
    assert lift.origin.time_s == pytest.approx(true.origin.time_s, abs=0.4)
    assert lift.destination.time_s == pytest.approx(true.destination.time_s, abs=0.4)


def test_where_the_worst_is_guessed_the_hardest_posture_that_was_seen_is_scored(acted, body):
    leaning, bent = Stance(30), Stance(70, legs=(Leg(50, 70),) * 2, arms=(Arm(60, 0),) * 2)
    hidden = Stance(90, 30, neck=(25, 0, 0), legs=(Leg(50, 70),) * 2, arms=(Arm(120, 0),) * 2)
    motion = acted((UPRIGHT, 3), (leaning, 1.2), (bent, 0.6), (hidden, 8), (UPRIGHT, 3))
    motion.sources[48:128, 1:] = Source.TEMPLATE
    action = assess(motion, body, Task((TaskRow(3, 12.8, "action", action="reach"),))).action_at(45)
    assert not action.guessed and 42 <= action.key_frame < 48
