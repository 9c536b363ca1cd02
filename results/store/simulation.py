"""What a simulated result keeps beside its motion, as JSON values: its change or its plan, and its props."""

from dataclasses import asdict, replace
from typing import Any

from ...core.things import Prop, Thing, Things
from ...ergonomics.change import Lock, WhatIf
from ...simulate.plan import Place, Plan, Step
from ..result import Result
from .scene import frozen, thing_values


def stored_simulation(result: Result) -> dict[str, Any]:
    """Return the props and the plan. The plan's things are the result's scene, which has a file of its own."""
    props = [vars(each) | {"thing": thing_values(each.thing)} for each in result.props]
    plan = result.plan and vars(result.plan) | {"things": ()}
    return {"props": props, "plan": plan and plan | {name: [*map(asdict, plan[name])] for name in ("places", "steps")}}


def what_if_of(about: dict[str, Any]) -> WhatIf | None:
    return about["what_if"] and WhatIf(**_with_locks(about["what_if"]))


def props_of(about: dict[str, Any]) -> tuple[Prop, ...]:
    return tuple(replace(Prop(**frozen(each)), thing=Thing(**frozen(each["thing"]))) for each in about.get("props", ()))


def plan_of(about: dict[str, Any], scene: Things) -> Plan | None:
    if not (plan := about.get("plan")):
        return None
    places, steps = (
        (Place(**_with_locks(each)) for each in plan["places"]),
        (Step(**frozen(each)) for each in plan["steps"]),
    )
    return Plan(
        scene, tuple(places), tuple(steps), **{name: plan[name] for name in plan.keys() - {"things", "places", "steps"}}
    )


def _with_locks(values: dict[str, Any]) -> dict[str, Any]:
    return frozen(values) | {"locks": tuple(Lock(**each) for each in values.get("locks", ()))}
