"""The actions of some work: cutting a motion into them, rating each, and grouping like ones into work elements."""
