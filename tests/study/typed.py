"""Typed work, and ways to look at a study."""

import html as markup
import re
from pathlib import Path

LIFT = {
    "load_kg": 12,
    "lifts_per_min": 2,
    "origin_h_cm": 45,
    "origin_v_cm": 20,
    "destination_v_cm": 100,
    "lever_cm": 50,
}
ODD = "=A1 <i>{x}</i>; 상자"
HAND = {"effort": 3, "exertions_per_min": 12, "duty_percent": 40}


def values(task):
    return {key: value for key, value, *_ in task.worst.methods}


def html(study, **options):
    study.export("a.html", overwrite=True, **options)
    return Path("a.html").read_text(encoding="utf-8")


def rows(study, **options):
    """Return the text of each cell in each of a document's rows."""
    return [
        [
            markup.unescape(re.sub("<.*?>", " ", cell)).replace("\xa0", " ").strip()
            for cell in re.findall(r"<t[dh].*?>(.*?)</t[dh]>", row, re.S)
        ]
        for row in html(study, **options).split("<tr")[1:]
    ]
