"""The window, its widgets and its background jobs, on pyglet and Dear ImGui."""
