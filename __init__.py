"""Posture, joints and ergonomic scores from one depth camera."""
