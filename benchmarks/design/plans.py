"""Seeded plans: supports of random kinds and heights round a free floor, and lifts between them."""

from itertools import pairwise

import numpy as np

from ergodepth import Place, Plan, Step, Thing


def random_plan(rng: np.random.Generator) -> Plan:
    u, things, places = rng.uniform, [], []
    for number, angle in enumerate(u(0, 6.3) + np.cumsum(u(1.7, 2.2, rng.integers(2, 4)))):
        kind, name = rng.choice(["floor", "pallet", "shelf", "bench", "conveyor", "stand"]), f"P{number}"
        x, z = (u(1.4, 2.2) * np.array([np.sin(angle), np.cos(angle)])).tolist()
        if kind == "floor":
            places.append(Place(name, "", x, -z))
            continue
        width_m, height_m, depth_m = Thing(kind).sides_m
        height_m = height_m if kind in ("shelf", "pallet") else u(0.45, 1.05)
        boards_m = tuple(u(0.15, 0.3) + 0.55 * np.arange(3)) if kind == "shelf" else None
        turn_deg = np.degrees(angle) + u(-25, 25)
        things.append(
            Thing(kind, (x, 0, z), turn_deg, (width_m, height_m, depth_m), name.lower() + "s", boards_m=boards_m)
        )
        level_m = rng.choice(boards_m) if boards_m else u(0.4, 1.0) if kind == "pallet" and u() < 0.4 else None
        places.append(Place(name, things[-1].name, height_m=level_m))
    size_m, hands = tuple(u((0.25, 0.15, 0.2), (0.55, 0.35, 0.36))), "right" if u() < 0.12 else None
    size_m = (0.18, 0.2, 0.3) if hands else size_m
    load = {
        "load_kg": round(u(4, 18)),
        "size_m": size_m,
        "hands": hands,
        "manner": rng.choice([None, None, "squat", "stoop"]),
    }
    steps = [Step("lift", after.name, before.name, **load) for before, after in pairwise(places)]
    if u() < 0.5:
        steps.insert(0, Step(rng.choice(["reach", "work", "hold"]), places[-1].name, seconds=2))
    return Plan(tuple(things), tuple(places), tuple(steps))
