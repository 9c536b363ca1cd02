"""Names of the shipped postures. A user's model may add others."""

POSTURES = ("stand", "bend", "squat", "kneel", "crawl", "sit", "lie")
UNKNOWN = "unknown"
"""A person who fits no posture."""
NOBODY = "none"
