"""The parts that the replay and the live window share."""
