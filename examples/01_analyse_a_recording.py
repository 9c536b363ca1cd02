"""Film a simulated lift, analyse it like any recording, and read the verdict."""

import ergodepth

filmed = ergodepth.work_cycle(steps=["lift"], shot=ergodepth.Shot(fps=10))
ergodepth.write_recording(filmed.recording, "lift.npz", overwrite=True)

result = ergodepth.analyze("lift.npz", "results", report=False)
key = result.findings.moments[0]
print(f"Verdict: {result.findings.verdict}")
for action in result.assessment.actions:
    print(f"{action.start_s:4.1f} s: {action.kind}, risk {action.risk} of 4")
print(f"Key posture: {result.motion.posture[key]} at {result.motion.time_s[key]:.1f} s")
