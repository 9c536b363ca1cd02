"""Use the methods with no camera at all."""

from ergodepth.ergonomics import Worksheet, reba, rula

stooping = Worksheet(trunk_flexion_deg=65, upper_arm_deg=50, load_kg=12)
print(f"RULA {rula(stooping).final}, REBA {reba(stooping).final}")
