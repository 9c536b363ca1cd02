"""Tracking a whole recording, with smoothing from both sides."""
