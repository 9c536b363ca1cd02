"""Nothing that was entered in a study is lost by copying, moving, renaming, or reading its workbook back."""

import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from ergodepth import InputError, Study, analyze, follow_up, load_result, rescore, save_result, write_recording
from ergodepth.ergonomics import Task, TaskRow
from ergodepth.study import outcome as outcomes

OVERRIDE = TaskRow(0, 1, "override", item="trunk_twist_deg", value=30, reason="Seen on site", assessor="A")
ENTERED = Task((TaskRow(load_kg=24, held="always", grip="poor"), OVERRIDE))


def edited(source, target, sheet, *, add=None, change=None, delete=None):
    book = openpyxl.load_workbook(source)
    if add:
        book[sheet].append(add)
    for place, text in (change or {}).items():
        book[sheet][place] = text
    if delete:
        book[sheet].delete_rows(delete)
    book.save(target)
    return target


def jobs(study):
    return {row["job"]: row["department"] for row in study.entries["jobs"]}


def test_two_copies_of_a_workbook_and_the_study_itself_all_keep_their_edits(study):
    study.export("book.xlsx")
    study.read(edited("book.xlsx", "first.xlsx", "Jobs", add=["#1 line", "# Night"], change={"C2": "North"}))
    study.put("jobs", job="Loading", description="By hand")
    study.read(edited("book.xlsx", "second.xlsx", "Jobs", add=["P", "Second"], change={"C3": "South"}))
    assert jobs(study) == {"Loading": "North", "Sorting": "South", "# Night": "", "Second": ""}
    assert study.entries["jobs"][0]["description"] == "By hand"
    study.export("again.xlsx")
    study.read("again.xlsx", overwrite=True)
    assert "# Night" in jobs(study)


def test_one_workbook_is_edited_and_read_again_and_again(study):
    study.export("book.xlsx")
    study.read(edited("book.xlsx", "book.xlsx", "Jobs", add=["P", "New"], change={"C2": "North"}))
    study.read(edited("book.xlsx", "book.xlsx", "Jobs", change={"C2": "South"}, delete=4))
    assert jobs(study) == {"Loading": "South", "Sorting": ""}
    study.read(edited("book.xlsx", "book.xlsx", "Jobs", change={"C3": "East"}))
    study.read(edited("book.xlsx", "book.xlsx", "Jobs", change={"C2": None}))
    assert jobs(study) == {"Loading": "", "Sorting": "East"}


def test_edits_that_disagree_are_refused_and_so_is_another_copy_under_the_same_name(study):
    study.export("book.xlsx")
    study.read(edited("book.xlsx", "copy.xlsx", "Jobs", change={"C2": "North"}))
    with pytest.raises(
        InputError, match=r"line 2: department was changed to 'South' here, and to 'North' in the study"
    ):
        study.read(edited("book.xlsx", "other.xlsx", "Jobs", change={"C2": "South"}))
    with pytest.raises(InputError, match="removed in one place and changed in the other"):
        study.read(edited("book.xlsx", "other.xlsx", "Jobs", delete=2))
    with pytest.raises(InputError, match="lacks the edits"):
        study.read(edited("book.xlsx", "copy.xlsx", "Jobs", add=["P", "New"]))
    assert jobs(study) == {"Loading": "North", "Sorting": ""}
    study.read("copy.xlsx", overwrite=True)
    assert jobs(study) == {"Loading": "", "Sorting": "", "New": ""}


def test_a_column_that_was_taken_out_of_the_workbook_keeps_its_values(study):
    study.put("jobs", job="Loading", department="North")
    study.export("book.xlsx")
    (book := openpyxl.load_workbook("book.xlsx"))["Jobs"].delete_cols(3)
    book.save("book.xlsx")
    assert study.read("book.xlsx") == () and jobs(study)["Loading"] == "North"


@pytest.mark.parametrize("header", ["frequency", "Frequency (B)", "작업빈도", "빈도"])
def test_the_surveys_frequency_is_no_rate_of_lifts(study, header):
    Path("t.csv").write_text(f"job,task,workload,{header}\nLoading,New,4,3\n", encoding="utf-8")
    study.read("t.csv")
    assert (study.entries["tasks"][-1]["frequency"], study.entries["tasks"][-1]["lifts_per_min"]) == ("3", "")


@pytest.fixture(scope="module")
def filmed(short_cycle, tmp_path_factory):
    """A study with a recording inside it, a recording beside it, and a result beside it. Each result has entries."""
    root = tmp_path_factory.mktemp("filmed")
    study = Study.create(root / "work" / "site")
    study.put("jobs", process="P", job="J")
    paths = {"In": study.folder / "films" / "a.npz", "Out": root / "work" / "b.mcap"}
    for name, path in paths.items():
        write_recording(short_cycle.recording, path)
        study.put("tasks", job="J", task=name, recordings=path, hours_per_day=1)
    study.outcome()
    outside = shutil.copytree(study.folder / "results" / "a", root / "work" / "result")
    for folder in (*(study.folder / "results").glob("[!.]*"), outside):
        save_result(rescore(load_result(folder), ENTERED), folder, report=False)
    study.put("tasks", job="J", task="Result", recordings=outside, hours_per_day=1)
    return root / "work"


class Handling:
    """What a user does to a study, each step at random."""

    def __init__(self, work, seed):
        self.study, self.rng, self.root = Study(work / "site"), np.random.default_rng(seed), work.parent
        self.departments, self.books, self.count = {"J": ""}, [], 0
        self.study.put("site", site="Plant")

    def name(self):
        self.count += 1
        return f"# n{self.count}"

    def recording(self):
        row = self.study.entries["tasks"][self.rng.integers(3)]
        return row, row.paths("recordings", self.study.folder)[0]

    def copy(self):
        self.study = Study(shutil.copytree(self.study.folder, self.root / self.name() / "deep" / "copy"))

    def move(self):
        (target := self.root / self.name()).mkdir()
        self.study = Study(shutil.move(self.study.folder, target / "moved"))

    def rename(self):
        self.study = Study(self.study.folder.rename(self.study.folder.with_name(self.name())))

    def rename_a_file(self):
        row, path = self.recording()
        if path.exists():
            path = path.rename(path.with_stem(self.name()))
            if self.rng.random() < 0.5:
                self.study.put("tasks", job="J", task=row["task"], recordings=path)

    def delete_a_recording(self):
        if (path := self.recording()[1]).is_file():
            path.unlink()

    def edit(self):
        self.departments["J"] = self.name()
        self.study.put("jobs", job="J", department=self.departments["J"])

    def export(self):
        self.study.export(path := self.root / f"{self.name()}.xlsx", lang=self.rng.choice(["en", "ko"]).item())
        self.books.append(path)

    def read_back(self):
        if self.books:
            job, source = self.name(), self.books[self.rng.integers(len(self.books))]
            sheet, self.departments[job] = openpyxl.load_workbook(source).sheetnames[1], "007"
            self.study.read(edited(source, self.root / f"{self.name()}.xlsx", sheet, add=["P", job, "007"]))

    def analyse_again(self):
        row, path = self.recording()
        if row["task"] == "In" and path.name == "a.npz" and path.exists():
            analyze(path, self.study.folder / "results", report=False)


@pytest.mark.parametrize("seed", range(6))
def test_random_handling_loses_nothing(filmed, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(outcomes, "analyze_all", lambda *_, **__: pytest.fail("A result was not found."))
    user = Handling(shutil.copytree(filmed, tmp_path / "work"), seed)
    exposure = user.study.outcome().job("J").exposure
    steps = (
        "copy",
        "move",
        "rename",
        "rename_a_file",
        "delete_a_recording",
        "edit",
        "export",
        "read_back",
        "analyse_again",
    )
    for step in user.rng.permutation(steps * 2):
        getattr(user, step)()
        outcome = user.study.outcome()
        assert jobs(user.study) == user.departments, step
        assert outcome.job("J").exposure == pytest.approx(exposure), step
        assert all("Load: 24 kg" in task.worst.exposures[0].text for task in outcome.tasks.values()), step
    assert all(OVERRIDE in load_result(each).task.rows for each in (user.study.folder / "results").glob("[!.]*"))


def test_a_renamed_study_is_found_by_its_follow_up_and_by_whoever_uses_its_results(study, stored):
    inside = shutil.move(stored, study.folder / "lift")
    later = follow_up(study, "later")
    later.put("tasks", job="Loading", task="Seen", recordings=inside)
    study.put("site", site="Changed since")
    study.folder.rename("2026")
    outcome = later.outcome()
    assert outcome.baseline.site["site"] == "Changed since" and outcome.tasks["Loading", "Seen"].worst.name == "lift"
