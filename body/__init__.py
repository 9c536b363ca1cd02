"""The K-SMPL body: its shape, its skeleton and its skin."""
