"""A site's jobs, workers and recordings, and the survey that is filled from them."""
