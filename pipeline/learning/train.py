"""Training a posture model on labelled recordings, and scoring one against them."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ...capture.hints import CameraHints
from ...core.arrays import Bools
from ...core.errors import InputError
from ...core.joints import Source
from ...core.language import _
from ...core.postures import NOBODY, UNKNOWN
from ...posture.label_filter import smoothed_labels
from ...posture.labels import posture_name, require_spelt_right
from ...posture.model import FEATURE_SIZES, PostureModel, load_model, require_free, save_model
from ...posture.model_selection import MOST_OF_A_CLASS, overlaps, require_class_count, select_model
from ...posture.templates import Templates, templates_from
from ...posture.training_set import TrainingSet
from .evaluation import Evaluation
from .examples import Examples, Paths, gathered_labels, read_examples

Progress = Callable[[str, int, int], None]
"""Is told the stage ("Reading" or "Fitting"), the steps done and all there are. It may raise, to cancel."""


@dataclass(frozen=True)
class TrainingParameters:
    few_frames: int = 30
    """A new class with fewer frames than this gets a warning. Chosen."""
    least_found_share: float = 0.8
    """A class gets a warning if a person was found in less than this share of its frames. Chosen."""
    templates: int = 4
    """A new class gets this many templates. Chosen."""


TRAINING = TrainingParameters()


@dataclass(frozen=True, eq=False)
class Training:
    """What ``train`` made, how well it did, and that in one sentence."""

    model: PostureModel
    evaluation: Evaluation
    summary: str

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.evaluation.warnings


def train(
    labels: Paths,
    out: Path | str | None = None,
    *,
    features: str = "learned",
    base: Path | str | None = None,
    from_nothing: bool = False,
    new_classes: Collection[str] = (),
    hints: CameraHints | None = None,
    seed: int = 0,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Training:
    """Train a posture model on labelled recordings, and check it on people that it has not seen.

    Args:
        labels: Label files, or folders whose subfolders are named after postures.
        out: The file to save the model in, if any.
        features: What the model is told of a frame: ``learned``, ``pose``, ``silhouette`` or ``pixels``.
        base: The model to add to. By default it is the shipped one.
        from_nothing: Keep only the labelled classes. With ``pixels`` that is always so.
        new_classes: Names that are meant, although they look like misspellings of known postures.
        hints: What the recordings' files do not say of their camera.
        seed: Of all random choices.
        overwrite: Whether ``out`` may replace a file.
        progress: Is told how far the work has got.
    """
    if out is not None:
        require_free(Path(out), overwrite=overwrite)
    start = _start(features, base, from_nothing)
    known = [*(start.classes if start else ()), *map(posture_name, new_classes)]
    listed = gathered_labels(labels, known)
    require_spelt_right(listed, known, may_be_new=True)
    training_labels = [label for label in listed if label.posture not in (NOBODY, UNKNOWN)]
    if not training_labels:
        raise InputError(
            _("Every label is {nobody} or {unknown}, which leaves nothing to learn.", nobody=NOBODY, unknown=UNKNOWN)
        )
    require_class_count({*(start.classes if start else ()), *(label.posture for label in training_labels)})
    reading, fitting = (partial(progress, stage) if progress else None for stage in ("Reading", "Fitting"))
    examples = read_examples(training_labels, features, hints or CameraHints(), MOST_OF_A_CLASS, reading)
    found = examples.found
    for name in set(examples.postures.tolist()) - set(examples.postures[found].tolist()):
        label = next(label for label in training_labels if label.posture == name)
        raise label.error(
            _("nobody was found in any frame labelled {name}. Check the times with `ergodepth replay`.", name=name)
        )
    own = TrainingSet(np.asarray(examples.vectors[found]), examples.postures[found])
    selection = select_model(own, examples.groups[found], features, start, seed, fitting)
    model = PostureModel(
        selection.classes, features, selection.lle_svm, _templates(examples, selection.classes, start, seed)
    )

    probabilities = np.full((len(found), len(model.answers)), np.nan)
    probabilities[found] = selection.probabilities if selection.trials else model.lle_svm.judge(own.vectors)
    counted = ~np.isnan(probabilities[:, 0])
    checked = counted & bool(selection.trials)
    method = (
        _("Each frame was judged alone, by a classifier that had not seen its person or recording.")
        if selection.trials
        else _("These are the training frames themselves, so the figures say nothing of other people.")
    )
    warnings = (*examples.notes, *_warnings(examples, checked, start), *overlaps(selection, start))
    evaluation = Evaluation(model, examples, probabilities, counted, method, warnings, selection.trials)
    summary = (
        _("{classes} classes from {frames:,} frames; {right:.0%} right on people or recordings left out.")
        if selection.trials
        else _("{classes} classes from {frames:,} frames; not checked on anyone else.")
    )(classes=len(model.classes), frames=int(found.sum()), right=evaluation.balanced_accuracy)
    if out is not None:
        save_model(model, out, overwrite=overwrite)
    return Training(model, evaluation, summary)


def evaluate(
    labels: Paths,
    model: PostureModel | Path | str | None = None,
    *,
    steady: bool = True,
    hints: CameraHints | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Score a posture model on every labelled frame. Where nobody is found, its answer is ``none``.

    Args:
        labels: Label files, or folders whose subfolders are named after postures.
        model: The model or its file. By default it is the shipped one.
        steady: Smooth the answers over time, as an analysis does.
        hints: What the recordings' files do not say of their camera.
        progress: Is told how far the work has got.
    """
    model = model if isinstance(model, PostureModel) else load_model(model)
    listed = gathered_labels(labels, model.classes)
    require_spelt_right(listed, model.classes)
    examples = read_examples(
        listed, model.features, hints or CameraHints(), None, progress and partial(progress, "Reading")
    )
    probabilities = np.full((len(examples.frames), len(model.answers)), np.nan)
    if examples.found.any():
        probabilities[examples.found] = model.lle_svm.judge(np.asarray(examples.vectors[examples.found]))
    for frames in (
        np.split(np.arange(len(probabilities)), np.flatnonzero(np.diff(examples.recordings)) + 1) if steady else ()
    ):
        probabilities[frames] = smoothed_labels(probabilities[frames], examples.frames["time_s"][frames])
    lacking = {label.posture: label for label in listed[::-1] if label.posture not in (*model.answers, NOBODY)}
    warnings = [
        _("{place}: the model has no class {name!r}, so it misses them all.", place=label.place, name=name)
        for name, label in lacking.items()
    ]
    method = _("Answers were steadied over time, as in an analysis.") if steady else _("Each frame was judged alone.")
    return Evaluation(
        model, examples, probabilities, np.ones(len(probabilities), np.bool_), method, (*examples.notes, *warnings)
    )


def _start(features: str, base: Path | str | None, from_nothing: bool) -> PostureModel | None:
    if features not in FEATURE_SIZES:
        raise InputError(
            _(
                "No features named {features!r}. Choose from: {names}.",
                features=features,
                names=", ".join(FEATURE_SIZES),
            )
        )
    if base is None:
        return None if from_nothing or features == "pixels" else load_model(features)
    if from_nothing:
        raise InputError(_("Training starts either from a model or from nothing. Give only one of the two."))
    model = load_model(base)
    if model.features != features:
        raise InputError(
            _("{base} was trained on other features. Pass --features {features}.", base=base, features=model.features)
        )
    return model


def _templates(examples: Examples, classes: tuple[str, ...], start: PostureModel | None, seed: int) -> Templates:
    """Known classes keep their templates, and each new one gets some from those of its frames that were seen best."""
    known = (start or load_model()).templates
    kept = np.isin(known.postures, classes)
    templates = Templates(known.postures[kept], known.rotvecs[kept])
    for name in [name for name in classes if name not in templates.postures]:
        frames = examples.frames[examples.found & (examples.postures == name)]
        if len(frames):
            measured = (frames["sources"] == Source.MEASURED).sum(1)
            best = frames["rotvecs"][measured >= np.median(measured)]
            templates = templates.joined(templates_from(name, best, TRAINING.templates, seed))
    return templates


def _warnings(examples: Examples, checked: Bools, start: PostureModel | None) -> Iterator[str]:
    postures, unchecked = examples.postures, []
    for name in dict.fromkeys(postures.tolist()):
        found = examples.found[postures == name]
        if found.mean() < TRAINING.least_found_share:
            yield _(
                "Nobody was found in {missed} of the {count} frames of {name}, which were left out.",
                missed=(~found).sum(),
                count=len(found),
                name=name,
            )
        if found.sum() < TRAINING.few_frames and not (start and name in start.classes):
            yield _(
                "Too few examples of {name}: {count} frames. Label {few_frames} or more, of varied moments.",
                name=name,
                count=found.sum(),
                few_frames=TRAINING.few_frames,
            )
        unchecked += [] if checked[postures == name].any() else [name]
    if unchecked:
        yield _(
            "Not checked on anyone else: {names}. Label the same postures of another person.",
            names=", ".join(unchecked),
        )
