"""The joint network: its view of a frame, its arithmetic, and the detection that it gives."""
