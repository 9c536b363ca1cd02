"""What ``train`` and ``evaluate`` share: their input, their progress and their table."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import east_asian_width

from .recording_options import add_camera_arguments

if TYPE_CHECKING:
    from ..pipeline.evaluation import Evaluation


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


def show_stage(stage: str, done: int, total: int) -> None:
    """Keep one line up to date on a terminal, and write a line at each quarter to a log."""
    terminal = sys.stderr.isatty()
    steps = 100 if terminal else 4
    if done and steps * done // total > steps * (done - 1) // total:
        end = "\r" if terminal and done < total else "\n"
        print(f"{stage}: {done:,} of {total:,}", end=end, file=sys.stderr, flush=True)


def print_warnings(evaluation: "Evaluation") -> None:
    for warning in evaluation.warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def print_table(evaluation: "Evaluation") -> None:
    """Recall and the confusion matrix, with labels in rows."""
    recall, frames = evaluation.recall, evaluation.frames
    rows = [["labelled", "frames", "recall", *evaluation.names]]
    for name, counts in zip(evaluation.names, evaluation.confusion, strict=True):
        if name in recall:
            rows.append([name, str(frames[name]), f"{recall[name]:.3f}", *(str(count or ".") for count in counts)])
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [" " * (width - _width(cell)) for width, cell in zip(widths, row, strict=True)]
        print(row[0] + gaps[0], *(gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True)), sep="  ")
    print(f"Balanced accuracy {evaluation.balanced_accuracy:.3f}. {evaluation.method}")


def _width(text: str) -> int:
    """Korean letters take two columns."""
    return sum(1 + (east_asian_width(letter) in "WF") for letter in text)
