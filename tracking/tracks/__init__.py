"""Following people from frame to frame: track states, association and re-identification."""
