"""The linked-segment model of the body, and what is made of its moments. docs/forces.md describes the method."""
