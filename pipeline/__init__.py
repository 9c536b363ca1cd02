"""Frames in, motion out: live and offline."""
