"""Every cell of the published tables, against a second transcription.

Here each table has its axes in reverse: the first score runs fastest, along a line.
"""

import numpy as np
import pytest

from ergodepth.ergonomics import niosh, owas_from_codes, owas_share_category, reba_from_scores, rula_from_scores
from ergodepth.ergonomics.methods import owas, reba, rula


def table(shape, text):
    return np.array(text.split(), int).reshape(shape[::-1]).T


# Upper arm within lower arm; a line for each wrist, then again twisted.
RULA_A = table((6, 3, 4, 2), """
    1 2 3 4 5 7   2 3 3 4 5 8   2 3 4 4 6 9
    2 3 4 4 5 7   2 3 4 4 6 8   3 4 4 4 6 9
    2 3 4 4 5 7   3 3 4 4 6 8   3 4 4 5 7 9
    3 4 5 5 6 8   3 4 5 5 7 9   4 5 5 6 7 9
    2 3 3 4 5 7   2 3 4 4 6 8   3 4 4 4 6 9
    2 3 4 4 5 7   2 3 4 4 6 8   3 4 4 5 7 9
    3 4 4 5 6 8   3 4 4 5 7 9   3 4 5 5 7 9
    3 4 5 5 7 9   3 4 5 5 7 9   4 5 5 6 8 9
""")  # fmt: skip
# Neck within trunk; a line for each score of the legs.
RULA_B = table((6, 6, 2), """
    1 2 3 5 7 8   2 2 3 5 7 8   3 4 4 6 7 8   5 5 5 7 8 8   6 6 6 7 8 9   7 7 7 8 8 9
    3 3 3 5 7 8   3 3 4 6 7 8   4 5 5 7 8 8   5 5 6 7 8 9   6 7 7 7 8 9   7 7 7 8 8 9
""")  # fmt: skip
# Arm total; a line for each body total.
RULA_C = table((8, 7), """
    1 2 3 3 4 4 5 5
    2 2 3 3 4 4 5 5
    3 3 3 3 4 5 6 6
    3 4 4 4 5 6 6 7
    4 4 4 5 6 6 7 7
    5 5 5 6 7 7 7 7
    5 5 6 6 7 7 7 7
""")  # fmt: skip
# Neck within trunk; a line for each score of the legs.
REBA_A = table((3, 5, 4), """
    1 1 3   2 3 4   2 4 5   3 5 6   4 6 7
    2 2 3   3 4 5   4 5 6   5 6 7   6 7 8
    3 3 5   4 5 6   5 6 7   6 7 8   7 8 9
    4 4 6   5 6 7   6 7 8   7 8 9   8 9 9
""")  # fmt: skip
# Upper arm within lower arm; a line for each wrist.
REBA_B = table((6, 2, 3), """
    1 1 3 4 6 7   1 2 4 5 7 8
    2 2 4 5 7 8   2 3 5 6 8 9
    2 3 5 5 8 8   3 4 5 7 8 9
""")  # fmt: skip
# Score A; a line for each score B.
REBA_C = table((12, 12), """
     1  1  2  3  4  6  7  8  9 10 11 12
     1  2  3  4  4  6  7  8  9 10 11 12
     1  2  3  4  4  6  7  8  9 10 11 12
     2  3  3  4  5  7  8  9 10 11 11 12
     3  4  4  5  6  8  9 10 10 11 12 12
     3  4  5  6  7  8  9 10 10 11 12 12
     4  5  6  7  8  9  9 10 11 11 12 12
     5  6  7  8  8  9 10 10 11 12 12 12
     6  6  7  8  9 10 10 10 11 12 12 12
     7  7  8  9  9 10 11 11 12 12 12 12
     7  7  8  9  9 10 11 11 12 12 12 12
     7  8  8  9  9 10 11 11 12 12 12 12
""")  # fmt: skip
# Back within arms; a line for each code of the legs, and seven lines for each load.
OWAS = table((4, 3, 7, 3), """
    1 2 1 2   1 2 2 3   1 3 2 4
    1 2 1 2   1 2 1 2   1 2 1 2
    1 2 1 2   1 2 1 3   1 3 2 3
    2 3 3 4   2 3 4 4   2 3 4 4
    2 3 4 4   2 3 4 4   2 4 4 4
    1 2 1 4   1 3 3 4   1 4 4 4
    1 2 1 2   1 2 1 2   1 2 1 2
    1 2 1 3   1 2 2 3   1 3 2 4
    1 2 1 2   1 2 1 3   1 2 1 3
    1 2 1 2   1 3 1 3   1 3 3 3
    2 3 3 4   2 4 4 4   2 4 4 4
    2 3 4 4   2 4 4 4   2 4 4 4
    1 2 1 4   1 3 3 4   1 4 4 4
    1 3 1 3   1 3 1 3   1 3 1 3
    1 3 1 3   1 3 3 4   1 4 3 4
    1 3 1 3   1 3 1 4   1 3 1 4
    1 3 2 3   1 3 2 4   1 3 3 4
    2 3 3 4   2 4 4 4   3 4 4 4
    2 3 4 4   2 4 4 4   3 4 4 4
    1 2 1 4   1 4 3 4   1 4 4 4
    1 3 1 4   1 4 1 4   2 4 1 4
""")  # fmt: skip
# The 4 codes of the back, 3 of the arms and 7 of the legs; a line for each tenth of the time.
OWAS_SHARES = table((14, 10), """
    1 1 1 1 1 1 1 1 1 1 1 1 1 1
    1 1 1 2 1 1 1 1 1 1 2 2 1 1
    1 1 2 2 1 1 2 1 1 1 2 2 2 1
    1 2 2 3 1 2 2 1 1 2 3 3 2 1
    1 2 2 3 1 2 2 1 1 2 3 3 2 1
    1 2 3 3 1 2 2 1 1 2 3 3 3 1
    1 2 3 3 1 2 2 1 1 2 3 3 3 1
    1 2 3 4 1 2 3 1 1 2 4 4 3 1
    1 3 3 4 1 3 3 1 2 3 4 4 3 2
    1 3 3 4 1 3 3 2 2 3 4 4 3 2
""")  # fmt: skip
# Low and high within short, moderate and long; a line for each frequency.
NIOSH_FM_PERCENT = table((2, 3, 17), """
    100 100    95  95    85  85
     97  97    92  92    81  81
     94  94    88  88    75  75
     91  91    84  84    65  65
     88  88    79  79    55  55
     84  84    72  72    45  45
     80  80    60  60    35  35
     75  75    50  50    27  27
     70  70    42  42    22  22
     60  60    35  35    18  18
     52  52    30  30     0  15
     45  45    26  26     0  13
     41  41     0  23     0   0
     37  37     0  21     0   0
      0  34     0   0     0   0
      0  31     0   0     0   0
      0  28     0   0     0   0
""")  # fmt: skip


@pytest.mark.parametrize(
    ("ours", "published"),
    [
        (rula.TABLE_A, RULA_A), (rula.TABLE_B, RULA_B), (rula.TABLE_C, RULA_C),
        (reba.TABLE_A, REBA_A), (reba.TABLE_B, REBA_B), (reba.TABLE_C, REBA_C),
    ],
)  # fmt: skip
def test_each_cell_is_as_published_and_a_worse_part_never_scores_less(ours, published):
    assert ours.tolist() == published.tolist()
    assert all((np.diff(ours, axis=axis) >= 0).all() for axis in range(ours.ndim))


def every(**sizes):
    """Return all combinations of scores that count from 1."""
    return {name: 1 + index for name, index in zip(sizes, np.indices(tuple(sizes.values()), sparse=True), strict=True)}


@pytest.mark.parametrize(("muscle", "force"), [(0, 0), (1, 0), (0, 2), (1, 3)])
def test_rula_works_its_tables_for_every_posture(muscle, force):
    parts = every(upper_arm=6, lower_arm=3, wrist=4, wrist_twist=2, neck=6, trunk=6, legs=2)
    arm, body = np.minimum(RULA_A + muscle + force, 8), np.minimum(RULA_B + muscle + force, 7)
    expected = RULA_C[arm[..., None, None, None] - 1, body - 1]
    assert np.array_equal(rula_from_scores(**parts, muscle=muscle, force=force).final, expected)


@pytest.mark.parametrize(("load", "coupling", "activity"), [(0, 0, 0), (3, 1, 2), (1, 3, 3)])
def test_reba_works_its_tables_for_every_posture(load, coupling, activity):
    parts = every(neck=3, trunk=5, legs=4, upper_arm=6, lower_arm=2, wrist=3)
    expected = REBA_C[REBA_A[..., None, None, None] + load - 1, REBA_B + coupling - 1] + activity
    assert np.array_equal(reba_from_scores(**parts, load=load, coupling=coupling, activity=activity).final, expected)


def test_each_owas_category_is_as_published_and_never_falls_with_the_arms_or_the_load():
    found = owas_from_codes(**every(back=4, arms=3, legs=7, load=3)).category
    assert found.tolist() == OWAS.tolist()
    assert all((np.diff(found, axis=axis) >= 0).all() for axis in (1, 3))


def test_each_owas_share_is_as_published_and_never_falls_with_time():
    codes = [(part, code + 1) for part, rows in owas.SHARE_CATEGORIES.items() for code in range(len(rows))]
    found = [[owas_share_category(part, code, tenth / 10) for tenth in range(1, 11)] for part, code in codes]
    assert found == OWAS_SHARES.tolist()
    assert (np.diff(found) >= 0).all()


def test_each_frequency_multiplier_is_as_published():
    rates, durations = (0.2, 0.5, *range(1, 16)), ("short", "moderate", "long")
    found = [
        [[niosh(h=25, v=v, d=25, per_min=rate, duration=duration).fm for rate in rates] for duration in durations]
        for v in (30, 100)
    ]
    assert 100 * np.array(found) == pytest.approx(NIOSH_FM_PERCENT)
