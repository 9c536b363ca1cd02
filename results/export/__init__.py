"""A result for other programs: animation and video."""
