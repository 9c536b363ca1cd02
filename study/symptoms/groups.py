"""What a study keeps of the symptom answers: counts for groups of jobs, as ranges wherever a count would tell.

A group has five people or more. A count within two of nobody or of everybody is a range, so a member who knows their
own answer cannot work out another's. Jobs are grouped by their sizes alone, so the grouping tells nothing either.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from ...core.errors import InputError
from ...core.files import written_whole
from ...core.language import _
from ...core.versions import require_version
from .questions import BODY_PARTS, COMPLAINANT, MANAGED

FORMAT_VERSION = 2
"""Version 1 has each person's job and classes, under ``answers``."""
FILE = "health/symptoms.json"
LEAST_GROUP, _VEILED = 5, 2
RAISING_COUNT, RAISING_SHARE = 3, 0.2
"""A group's priority is raised if at least so many, and such a share of it, are to be managed or worse. Chosen."""
_DAMAGED = _("{path} is damaged. Read the answers in again.")
Range: TypeAlias = tuple[int, int]
Answered: TypeAlias = tuple[str, Sequence[int]]
"""A person's job, and their class for each of ``BODY_PARTS``."""


class Group(NamedTuple):
    """Each list has the count of people by their worst body part, and then one for each of ``BODY_PARTS``."""

    jobs: Sequence[str]
    """Empty for the whole site."""
    size: int
    managed: Sequence[Range]
    """To be managed, or worse. Empty if the group is too small to be shown."""
    complainants: Sequence[Range]

    @property
    def normal(self) -> Range:
        least, most = self.managed[0]
        return self.size - most, self.size - least

    @property
    def raises_priority(self) -> bool:
        return bool(self.jobs) and self.managed[0][0] >= max(RAISING_COUNT, RAISING_SHARE * self.size)


def count_range(count: int, size: int) -> Range:
    """Return a count out of a size as it may be shown."""
    if count <= _VEILED:
        return 0, _VEILED
    return (size - _VEILED, size) if count >= size - _VEILED else (count, count)


def joined_jobs(sizes: Mapping[str, int], process_of: Mapping[str, str]) -> list[tuple[str, ...]]:
    """Divide jobs into groups of ``LEAST_GROUP`` answers or more, within a process where that can be done."""
    groups, rest = [[job] for job in sizes if sizes[job] >= LEAST_GROUP], list[str]()

    def gather(jobs: Sequence[str], near: list[list[str]]) -> list[str]:
        """Make groups of small jobs. What is left joins the smallest group near it, or is returned."""
        left: list[str] = []
        for job in jobs:
            left.append(job)
            if sum(sizes[each] for each in left) >= LEAST_GROUP:
                groups.append(left)
                near, left = [*near, left], []
        if not near:
            return left
        min(near, key=lambda group: sum(sizes[each] for each in group)).extend(left)
        return []

    small: dict[str | None, list[str]] = {}
    for job in sorted(job for job in sizes if sizes[job] < LEAST_GROUP):
        small.setdefault(process_of.get(job), []).append(job)
    for process, jobs in small.items():
        rest += gather(jobs, [group for group in groups if process_of.get(group[0]) == process])
    gather(rest, [*groups])
    return sorted(tuple(sorted(group)) for group in groups)


def groups_of(answers: Sequence[Answered], process_of: Mapping[str, str]) -> list[Group]:
    """Return the groups of jobs, and last the whole site."""
    return _counted(_pooled(answers, process_of))


def _pooled(answers: Sequence[Answered], process_of: Mapping[str, str]) -> list[tuple[Sequence[str], Sequence[int]]]:
    """Put each answer's group of jobs in place of its job."""
    sizes = dict(sorted(Counter(job for job, _classes in answers).items()))
    group_of = {job: jobs for jobs in joined_jobs(sizes, process_of) for job in jobs}
    return sorted((group_of.get(job, ()), tuple(classes)) for job, classes in answers)


def _counted(pooled: Sequence[tuple[Sequence[str], Sequence[int]]]) -> list[Group]:
    members: dict[tuple[str, ...], list[Sequence[int]]] = {}
    for jobs, classes in pooled:
        members.setdefault(tuple(jobs), []).append((max(classes), *classes))
    if len(pooled) < LEAST_GROUP:
        return [Group((), len(pooled), [], [])]
    sizes, columns = [len(each) for each in members.values()], list[list[list[Range]]]()
    for level in (MANAGED, COMPLAINANT):
        counts = [
            [sum(one[at] >= level for one in each) for each in members.values()] for at in range(len(BODY_PARTS) + 1)
        ]
        columns.append([_with_total(each, sizes) for each in counts])
    return [
        Group(jobs, size, [each[at] for each in columns[0]], [each[at] for each in columns[1]])
        for at, (jobs, size) in enumerate(zip([*members, ()], [*sizes, len(pooled)], strict=True))
    ]


def _with_total(counts: Sequence[int], sizes: Sequence[int]) -> list[Range]:
    """The total is a range too, wherever subtracting the groups from it would give away one of their counts."""
    ranges = [*map(count_range, counts, sizes)]
    least, most = (sum(ends) for ends in zip(*ranges, strict=True))
    # With only one or two ranges among the groups, any narrower total would narrow one of them.
    low, high = count_range(sum(counts) - least, most - least) if most - least > 2 * _VEILED else (0, most - least)
    return [*ranges, (least + low, least + high)]


def store_groups(folder: Path, groups: Sequence[Group], *, overwrite: bool) -> None:
    """Write them where only this user can read them, on a system that has such rights."""
    _write(folder, {"groups": groups}, overwrite=overwrite)


def stored_groups(folder: Path, process_of: Mapping[str, str]) -> list[Group]:
    """Return nothing if no answers were read in.

    Answers of version 1 all stay. Where one names a small job, the file is rewritten with its group of jobs instead.
    """
    if not (content := _read(folder)):
        return []
    try:
        if "groups" in content:
            return [
                Group(jobs, size, *([*map(tuple, each)] for each in counts))
                for jobs, size, *counts in content["groups"]
            ]
        pooled = _pooled(content["answers"], process_of) if content["format_version"] == 1 else content["answers"]
        groups = _counted(pooled)
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise InputError(_DAMAGED(path=folder / FILE)) from error
    if content["format_version"] == 1 and any(len(jobs) != 1 for jobs, _classes in pooled):
        with suppress(OSError):  # The study may be read-only.
            _write(folder, {"answers": pooled}, overwrite=True)
    return groups


def rename_job(folder: Path, old: str, new: str) -> None:
    """Give a job its new name in what is stored."""
    content = _read(folder)
    for name in content.keys() & {"groups", "answers"}:
        rows = [([jobs] if isinstance(jobs, str) else jobs, *rest) for jobs, *rest in content[name]]
        _write(
            folder,
            {name: [([new if job == old else job for job in jobs], *rest) for jobs, *rest in rows]},
            overwrite=True,
        )


def _read(folder: Path) -> dict[str, Any]:
    if not (path := folder / FILE).exists():
        return {}
    try:
        content = dict(json.loads(path.read_bytes()))
        version = int(content["format_version"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(_DAMAGED(path=path)) from error
    require_version(path, version, FORMAT_VERSION)
    return content


def _write(folder: Path, content: Mapping[str, object], *, overwrite: bool) -> None:
    with written_whole(folder / FILE, overwrite=overwrite) as scratch:
        scratch.touch(0o600)
        scratch.write_text(json.dumps({"format_version": FORMAT_VERSION, **content}), encoding="utf-8")
