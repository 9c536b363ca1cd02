"""Finding lifts in a motion, and rating them."""
