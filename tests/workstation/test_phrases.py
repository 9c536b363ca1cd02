import ast
import string
from pathlib import Path

import ergodepth.workstation
from ergodepth.pipeline import placement
from ergodepth.workstation.live import screen as live_screen
from ergodepth.workstation.panels import bands
from ergodepth.workstation.replay import task_tab, what_if_tab
from ergodepth.workstation.toolkit import keys
from ergodepth.workstation.toolkit.phrases import korean

SPEAKERS = {"say", "remark", "button", "command", "heading", "field", "labelled", "start", "show_selection"}


def nodes():
    for path in Path(ergodepth.workstation.__file__).parent.rglob("*.py"):
        yield from ast.walk(ast.parse(path.read_bytes()))


def test_every_phrase_has_its_korean():
    phrases = {*keys.KEYS, *bands.ROWS, *live_screen.PLACEMENT.values(), *what_if_tab.BODIES, *what_if_tab.NUMBERS}
    for table in (task_tab.GENERAL, task_tab.LIFTING, task_tab.GEOMETRY, *task_tab.OPTIONS.values()):
        phrases |= set(table.values())
    for call in nodes():
        if isinstance(call, ast.Call) and getattr(call.func, "attr", "") in SPEAKERS:
            said = [*call.args[:1], *(word.value for word in call.keywords if word.arg == "hint")]
            said += [branch for each in said if isinstance(each, ast.IfExp) for branch in (each.body, each.orelse)]
            phrases |= {each.value for each in said if isinstance(each, ast.Constant)}
    assert phrases - set(korean()) == set()
    assert set(live_screen.PLACEMENT) == set(placement._GOOD | placement._BAD)


def test_every_korean_phrase_is_used_and_takes_the_same_values():
    written = {node.value for node in nodes() if isinstance(node, ast.Constant)}
    written |= {word for options in task_tab.OPTIONS.values() for word in options.values()}
    assert set(korean()) - written == set()
    for pair in korean().items():
        english, hangul = ({part[1:3] for part in string.Formatter().parse(text) if part[1]} for text in pair)
        assert english == hangul
