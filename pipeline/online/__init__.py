"""Tracking frame by frame with no look ahead, and the live session."""
