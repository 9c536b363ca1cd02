"""Training and evaluating posture models on labelled recordings."""
