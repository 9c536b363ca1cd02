"""``ergodepth template``."""

import argparse
from pathlib import Path

from ..core.errors import InputError
from ..core.language import _, joined
from .recording_options import add_camera_arguments, camera_hints
from .terminal import Terminal
from .tracking_options import add_tracking_options, track_settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, metavar="RECORDING")
    moment = parser.add_mutually_exclusive_group(required=True)
    moment.add_argument("--time-s", type=float, metavar="S", help="a moment that shows the whole body")
    moment.add_argument("--frame", type=int, metavar="N", help="or its frame, counted from 0 as in frames.csv")
    parser.add_argument("--posture", metavar="NAME", help="whose template it is; by default the frame's own posture")
    parser.add_argument("--out", type=Path, required=True, metavar="MODEL", help="the model with the template added")
    parser.add_argument("--overwrite", action="store_true", help="replace MODEL, which may be the one given as --model")
    add_tracking_options(parser)
    add_camera_arguments(parser)


def run(options: argparse.Namespace, terminal: Terminal) -> int:
    from ..capture.files.open import open_recording
    from ..pipeline.learning.own_template import add_template
    from ..posture.model import require_free, save_model

    require_free(options.out, overwrite=options.overwrite)
    with open_recording(options.recording, camera_hints(options)) as recording:
        if options.frame is not None and not 0 <= options.frame < len(recording):
            raise InputError(
                _(
                    "{path} has frames 0 to {last}, and no {frame}.",
                    path=options.recording,
                    last=len(recording) - 1,
                    frame=options.frame,
                )
            )
        time_s = options.time_s if options.frame is None else float(recording.time_s[options.frame])
        added = add_template(recording, time_s, options.posture, track_settings(options))
    save_model(added.model, options.out, overwrite=options.overwrite)
    if added.unseen:
        terminal.warning(_("the frame does not show {joints}, which are estimates.", joints=joined(", ", added.unseen)))
    count = (added.model.templates.postures == added.posture).sum()
    terminal.outcome(
        options.out,
        _(
            "frame {frame} is now one of {count} templates of {posture}.",
            frame=added.frame,
            count=count,
            posture=added.posture,
        ),
    )
    return 0
