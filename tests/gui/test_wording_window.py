"""What the window says: in the user's language, of every registered method, and of a wrongly described camera."""

import re
from dataclasses import replace

import numpy as np
import pytest

from ergodepth.analysis.saving import save_result
from ergodepth.core.faults import CameraFault
from ergodepth.core.language import _, catalogue, translated
from ergodepth.ergonomics.methods import registry
from ergodepth.ergonomics.methods.entry import FrameMethod, FrameScores
from ergodepth.gui.live.scores import high_risk_s
from ergodepth.gui.panels.timeline_rows import Row
from ergodepth.gui.toolkit.keys import KEYS
from ergodepth.render.colours import RISK
from ergodepth.results.store.files import load_result

HANGUL = re.compile("[가-힣]")


def test_in_korean_no_panel_and_no_error_is_left_in_english(reviewing, folder):
    english = {phrase for (_, phrase), korean in catalogue.phrases("ko").items() if korean != phrase}
    with reviewing(folder) as user:
        assert {"Front", "Home"} <= english & set(user.texts)
        user.press("ctrl+l")
        user.written.clear()
        for name in (
            "What it rests on", "Korean burden tasks", "step redesign", "Try a change of your own", "step people",
            "What the camera saw", "Sub-scores of this frame", "Angles", "Scores of this frame", "step labels",
            "step actions", "tab This action", "tab Your changes", "step missing",
            "All conditions, or part of the time",
        ):  # fmt: skip
            user.click(name)
        user.press("ctrl+a")
        user.click("It is a lift")
        user.enter("Load, kg", "heavy")
        assert user.window.ui.notice == ("'heavy' 값은 숫자가 아닙니다.", True, None)
        user.press("F1")
    assert {"높이 이동, cm", "시점 H, cm", "실행 취소"} <= user.written
    assert user.written & english <= {"English", folder.name, *KEYS.values()} and not user.clipped


def test_a_registered_method_is_in_the_readout_the_timeline_the_what_if_and_the_alert(reviewing, folder, request):
    def always_nine(work):
        return FrameScores(*[9 * work.scored.astype(int)] * 3)

    assert load_result(folder).assessment.risk.max() < 4
    toy = FrameMethod(
        key="toy",
        name="Toy",
        label="TOY",
        score=always_nine,
        risk=lambda value: value // 2,
        meaning=str,
        decides=lambda work, segment: True,
    )
    registry.METHODS.append(toy)
    request.addfinalizer(lambda: registry.METHODS.remove(toy))
    with reviewing(folder, "actions") as user:
        user.click("Scores of this frame")
        assert user.texts[user.texts.index("TOY") + 1] == "9" and "Risk: Very high" in user.texts
        x, y = user.on_timeline(0.43, Row.RISK)
        assert user.picture()[round(y) + 7, round(x)] / 255 == pytest.approx(RISK[4], abs=0.01)
        user.point(x, y)
        assert any("TOY 9" in text for text in user.texts)
        user.click("step redesign")
        user.click("Try a change of your own")
        user.enter("Load, kg", "5")
        user.click("Try it")
        user.rest()
        assert user.texts.count("TOY") == 1 and user.texts.count("Very high") == 3  # Twice, and in the legend.
        scores = user.page.result.assessment
    assert high_risk_s(scores) == pytest.approx(np.ptp(scores.time_s))


@pytest.mark.parametrize(("lang", "verdict"), [("en", "Undetermined"), ("ko", "판정 보류")])
def test_a_wrongly_described_camera_gives_no_verdict_and_shows_the_cause(reviewing, folder, lang, verdict):
    result, fault = load_result(folder), CameraFault("unit", 2.6)
    wrong = save_result(
        replace(result, motion=replace(result.motion, faults=(fault,))), folder.with_name("wrong"), report=False
    )
    cause = translated(fault.text, lang)
    assert "2.6 m" in cause and bool(HANGUL.search(cause)) == (lang == "ko")
    with reviewing(wrong.folder, lang=lang) as user:
        assert verdict in user.texts and any("2.6 m" in text for text in user.texts)
        user.click("Describe the camera")
        user.rest()
        assert cause.replace("--depth-unit-m", f"“{translated(_('Depth unit, m'), lang)}”") in user.texts
        user.click("Back to the result")
        user.rest()
        assert user.page.path == wrong.folder
