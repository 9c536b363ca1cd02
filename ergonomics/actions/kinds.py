"""The kinds of action. docs/actions.md defines each in words."""

KINDS = ("walk", "rest", "transfer", "reach", "lift", "lower", "carry", "push", "pull", "hold", "hand_work", "other")
IDLE = ("walk", "rest")
"""No method decides these, unless the assessor chooses one."""
BETWEEN_WORK = (*IDLE, "transfer")
"""The kinds in which the hands are at no work."""
LIFTS = ("lift", "lower")
WHEELED = ("push", "pull")
HANDLING = (*LIFTS, "carry")
"""The kinds in which the worker bears a load."""
STAYS = ("hold", "hand_work")
"""The kinds in which the body keeps its posture."""
LEAST_LOAD_KG = 3.0
"""Moving less than this is a reach, and no lift (ISO/TR 12295)."""
STATIC_S = 4.0
"""A posture that is kept for this long is a hold (ISO 11226)."""
