"""What ``train`` and ``evaluate`` share: their input, their warnings and their table."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.language import _, in_context
from .recording_options import add_camera_arguments
from .terminal import Terminal

if TYPE_CHECKING:
    from ..pipeline.learning.evaluation import Evaluation


def add_label_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "labels",
        type=Path,
        nargs="+",
        metavar="LABELS",
        help="a table of recording,start_s,end_s,posture[,person], or a folder with one folder for each posture",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier model or report")
    add_camera_arguments(parser)


def print_warnings(evaluation: "Evaluation", terminal: Terminal) -> None:
    for warning in evaluation.warnings:
        terminal.warning(warning)


def print_table(evaluation: "Evaluation", terminal: Terminal) -> None:
    """Print recall and the confusion matrix, with labels in rows."""
    recall, frames = evaluation.recall, evaluation.frames
    titles = in_context("confusion", "labelled"), in_context("confusion", "frames"), in_context("confusion", "recall")
    rows = [[*titles, *evaluation.names]]
    for name, counts in zip(evaluation.names, evaluation.confusion, strict=True):
        if name in recall:
            rows.append([name, str(frames[name]), f"{recall[name]:.3f}", *(str(count or ".") for count in counts)])
    widths = [max(map(terminal.width, column)) for column in zip(*rows, strict=True)]
    for name, *figures in rows:
        terminal.outcome("  ".join([terminal.left(name, widths[0]), *map(terminal.right, figures, widths[1:])]))
    terminal.outcome(
        _("Balanced accuracy {accuracy:.3f}. {method}", accuracy=evaluation.balanced_accuracy, method=evaluation.method)
    )
