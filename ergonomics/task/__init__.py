"""What a camera cannot see, as the assessor states it."""
