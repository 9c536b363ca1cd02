"""Every marked phrase has its translation, and keeps it on the way to the user."""

import pickle
import string

import pytest

from ergodepth.core.errors import InputError
from ergodepth.core.language import Text, catalogue, joined, languages, system_language, translated
from ergodepth.core.language import text as text_module
from ergodepth.core.language.extraction import marked_phrases

TRANSLATED = pytest.mark.parametrize("lang", languages()[1:])


@pytest.fixture(scope="module")
def marked():
    return set(marked_phrases())


@TRANSLATED
def test_a_language_has_every_marked_phrase_and_no_other(marked, lang):
    assert marked - set(catalogue.phrases(lang)) == set()
    assert set(catalogue.phrases(lang)) - marked == set()


@TRANSLATED
def test_a_translation_takes_the_same_values(lang):
    for (_, english), phrase in catalogue.phrases(lang).items():
        ours, theirs = ({part[1:] for part in string.Formatter().parse(text) if part[1]} for text in (english, phrase))
        assert ours == theirs, english


def test_an_error_is_english_until_shown_even_after_a_trip_to_another_process(monkeypatch):
    words = {(None, "{name} has {faults}."): "{name}: {faults}.", (None, "a hole"): "구멍", (None, "load"): "하중"}
    monkeypatch.setattr(text_module, "phrases", lambda lang: words)
    error = InputError(Text("{name} has {faults}.")(name="{load}", faults=joined(", ", [Text("a hole"), "load"])))
    error = pickle.loads(pickle.dumps(error))
    assert str(error) == "{load} has a hole, load."
    assert translated(error, "ko") == "{load}: 구멍, load."


@pytest.mark.parametrize(
    ("setting", "lang"), [("ko_KR.UTF-8", "ko"), ("Korean_Korea.949", "ko"), ("de_DE", "en"), ("C", "en")]
)
def test_the_systems_language_is_used_if_we_have_it(monkeypatch, setting, lang):
    monkeypatch.setenv("LANGUAGE", setting)
    assert system_language() == lang
