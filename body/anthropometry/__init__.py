"""Tape measurements of bodies, and bodies from tape measurements."""
