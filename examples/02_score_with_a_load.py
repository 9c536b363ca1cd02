"""A camera cannot weigh a load. State it, and score the first example's result again without tracking."""

import ergodepth
from ergodepth.ergonomics import Task, TaskRow

for load_kg in (3, 20):
    result = ergodepth.rescore(ergodepth.load_result("results/lift"), Task((TaskRow(load_kg=load_kg),)))
    print(f"{load_kg} kg: {result.findings.verdict}, {result.findings.peaks['l5s1'].value} N on the lower back")
