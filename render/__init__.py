"""Pictures of the body and the depth, with and without OpenGL."""
