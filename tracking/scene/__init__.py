"""The room without the people: its background, the depth's noise, and the floor."""
