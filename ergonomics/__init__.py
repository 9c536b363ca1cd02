"""Angles and ergonomic scores of a motion."""
