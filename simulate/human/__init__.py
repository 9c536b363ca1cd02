"""The digital human: its postures of least effort, and the steps and hand paths that join them."""
