"""``train``, ``evaluate`` and ``template``, from recordings on disk."""

import json
import shutil

import numpy as np
import pytest
import trimesh

from ergodepth.capture.files.convert import write_recording
from ergodepth.capture.files.open import open_recording
from ergodepth.cli.main import main
from ergodepth.core.joints import Joint as J
from ergodepth.core.postures import POSTURES
from ergodepth.pipeline.learning.train import train
from ergodepth.pipeline.offline.recording import track
from ergodepth.pipeline.settings import TrackSettings
from ergodepth.posture.model import load_model
from ergodepth.posture.templates import resting_poses
from ergodepth.results.store.files import load_result
from ergodepth.simulate.cycle import work_cycle
from ergodepth.simulate.shot import SMALL, Shot

HEADER = "recording,start_s,end_s,posture,person\n"
WELDING = "<b>용접"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Two people stand, squat from 1.5 to 3.5 s, and stand again, after half a second of empty room."""
    folder = tmp_path_factory.mktemp("site")
    for seed, name in enumerate(("kim", "lee")):
        filmed = work_cycle(seed, ["squat"], Shot(SMALL, fps=5, empty_s=0.5, with_background=True))
        write_recording(filmed.recording, folder / f"{name}.npz")
    for file, posture in (("plain", "squat"), ("own", WELDING)):
        rows = [f"{name}.npz,0.5,1,stand,{name}\n{name}.npz,2,4,{posture},{name}\n" for name in ("kim", "lee")]
        (folder / f"{file}.csv").write_text(HEADER + "".join(rows), "utf-8")
    return folder


def run(*arguments):
    return main([str(argument) for argument in arguments])


def test_a_trained_class_reaches_the_report_the_templates_and_tracking(site, tmp_path, capsys):
    assert run("train", site / "own.csv", "--out", tmp_path / "site.npz", "--from-nothing") == 0
    out, err = capsys.readouterr()
    assert "2 classes from 24 frames; 100% right on people" in out
    assert f"Too few examples of {WELDING}: 20 frames" in err and "Reading: 24 of 24" in err
    report = (tmp_path / "site.report.html").read_text("utf-8")
    assert "&lt;b&gt;용접" in report and WELDING not in report and "data:image/png" in report
    templates = load_model(tmp_path / "site.npz").templates
    assert resting_poses(templates.rotvecs[templates.postures == WELDING])[:, J.PELVIS, 1].max() < 0.5
    with open_recording(site / "lee.npz") as recording:
        posture = track(recording, TrackSettings(model=tmp_path / "site.npz")).posture
    assert (posture[11:19] == WELDING).all() and posture[-1] == "stand"


def test_one_person_adds_a_class_to_the_shipped_ones_with_warnings(site, tmp_path):
    (tmp_path / "one.csv").write_text(f"{HEADER}{site / 'kim.npz'},2,4,weld,\n{site / 'kim.npz'},0,0.4,none,\n")
    training = train(tmp_path / "one.csv")
    assert training.model.classes == (*POSTURES, "weld") and "not checked" in training.summary
    assert "Not checked on anyone else: weld" in str(training.warnings)


def test_the_papers_pixels_train_and_run(site, tmp_path, capsys):
    assert run("train", site / "plain.csv", "--out", tmp_path / "paper", "--features", "pixels") == 0
    lle_svm = load_model(tmp_path / "paper").lle_svm
    assert lle_svm.examples.shape == (24, 10_800) and lle_svm.neighbors == lle_svm.coordinates.shape[1] == 10
    with open_recording(site / "kim.npz") as recording:
        assert (track(recording, TrackSettings(model=tmp_path / "paper")).posture[11:19] == "squat").all()


def test_a_silhouette_model_learns_a_class_and_analyses_in_a_scene(site, tmp_path):
    model, mesh = tmp_path / "outline.npz", tmp_path / "crate.stl"
    assert (
        run("train", site / "own.csv", "--out", model, "--features", "silhouette", "--from-nothing", "--no-report") == 0
    )
    assert load_model(model).features == "silhouette"
    trimesh.creation.box((400, 400, 300)).export(mesh)
    for name, posture in ((model, WELDING), ("Silhouette", "squat")):
        flags = "--model", name, "--scene", mesh, "--scene-unit", "mm", "--no-report"
        assert run("analyze", site / "lee.npz", "--out", tmp_path, *flags) == 0
        result = load_result(tmp_path / "lee")
        assert (result.motion.posture[11:19] == posture).all() and [thing.name for thing in result.scene] == ["crate"]


def test_folders_of_recordings_train_too(site, tmp_path):
    for name, frames in (("upright", slice(3, 5)), ("low", slice(10, 20))):
        (tmp_path / name).mkdir()
        with np.load(site / "kim.npz") as whole:
            np.savez(
                tmp_path / name / "a.npz", **dict(whole) | {key: whole[key][frames] for key in ("depth", "time_s")}
            )
    assert train(tmp_path, from_nothing=True).evaluation.frames == {"low": 10, "upright": 2}


def test_evaluate_counts_every_labelled_frame_and_draws_the_mistakes(site, tmp_path, capsys):
    shutil.copy(site / "kim.npz", tmp_path)
    rows = "kim.npz,0,0.4,none,\nkim.npz,0.4,0.6,sit,\nkim.npz,0.6,1,stand,\nkim.npz,2,3,lie,\nkim.npz,3,4,overhead,\n"
    (tmp_path / "wrong.csv").write_text(HEADER + rows)
    assert run("evaluate", tmp_path / "wrong.csv", "--json", "--report", tmp_path / "report.html") == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["frames"] == {"stand": 2, "sit": 1, "lie": 5, "none": 2, "overhead": 5}
    assert figures["recall"] == {"stand": 1, "sit": 0, "lie": 0, "none": 1, "overhead": 0}
    assert figures["balanced_accuracy"] == 0.4 and figures["confusion"]["sit"]["none"] == 1
    assert "line 6: the model has no class 'overhead'" in " ".join(figures["warnings"])
    report = (tmp_path / "report.html").read_text("utf-8")
    assert report.count("data:image/jpeg") >= 3 and "but nobody was found" in report


@pytest.mark.parametrize("verb", ["train", "evaluate"])
@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("kim.npz,2,60,squat,", "line 3: the range ends at 60 s, past the end of kim.npz"),
        ("kim.npz,2.01,2.02,squat,", "line 3: kim.npz has no frame"),
        ("kim.npz,2,3,sqaut,", "line 3: there is no posture 'sqaut'. Did you mean 'squat'?"),
        ("gone.npz,2,3,squat,", "gone.npz does not exist"),
    ],
)
def test_a_bad_label_stops_the_run_before_any_tracking(site, tmp_path, capsys, verb, row, problem):
    (site / "bad.csv").write_text(f"{HEADER}kim.npz,0.5,1,stand,\n{row}\n")
    assert run(verb, site / "bad.csv", *(["--out", tmp_path / "model"] if verb == "train" else [])) == 1
    err = capsys.readouterr().err
    assert problem in err and err.count("\n") == 1 and not list(tmp_path.iterdir())


def test_cancelling_writes_nothing(site, tmp_path):
    def cancel(stage, done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(site / "own.csv", tmp_path / "model", progress=cancel)
    assert not list(tmp_path.iterdir())


def test_a_frame_becomes_a_template(site, tmp_path, capsys):
    arguments = ("template", site / "kim.npz", "--out", tmp_path / "model")
    for moment, problem in ((0.2, "Nobody was found"), (99, "has no 99 s")):
        assert run(*arguments, "--time-s", moment) == 1 and problem in capsys.readouterr().err
    assert run(*arguments, "--frame", 3, "--posture", "dance") == 1 and "Choose from" in capsys.readouterr().err
    assert run(*arguments, "--time-s", 0.8, "--posture", "Standing") == 0
    before, after = load_model().templates, load_model(tmp_path / "model").templates
    assert after.postures[0] == "stand" and np.array_equal(after.rotvecs[1:], before.rotvecs)
    assert resting_poses(after.rotvecs[:1])[0, J.NECK, 1] > 0.9
