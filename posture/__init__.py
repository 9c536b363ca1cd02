"""From a silhouette to a posture and a pose."""
