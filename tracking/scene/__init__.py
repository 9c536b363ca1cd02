"""The room without the person: its background, noise and floor."""
