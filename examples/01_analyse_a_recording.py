"""Film a simulated lift, analyse it like any recording, and read the verdict."""

import ergodepth

filmed = ergodepth.work_cycle(steps=["lift"], shot=ergodepth.Shot(fps=10))
ergodepth.write_recording(filmed.recording, "lift.npz", overwrite=True)

result = ergodepth.analyze("lift.npz", "results", report=False)
worst = result.findings.moments[0]
print(f"Verdict: {result.findings.verdict}")
print(f"Worst moment: {result.motion.posture[worst]} at {result.motion.time_s[worst]:.1f} s")
