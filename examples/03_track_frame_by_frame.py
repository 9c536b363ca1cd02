"""Give the tracker frames one at a time, as from a camera of your own, and print each change of posture."""

import ergodepth

with ergodepth.open_recording("lift.npz") as recording:
    tracker, posture = ergodepth.Tracker(recording.intrinsics), None
    for frame in recording.frames():
        observation = tracker.step(frame)
        if observation.posture != posture:
            posture = observation.posture
            print(f"{observation.time_s:4.1f} s: {posture}")
