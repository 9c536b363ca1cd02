"""Frames in, motions out. Live, offline and training all go through ``front_end``."""
