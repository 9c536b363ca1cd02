"""Every marked phrase has its translation, and keeps it on the way to the user."""

import pickle
import re
import string

import pytest

from ergodepth.core.errors import InputError
from ergodepth.core.language import Text, catalogue, joined, languages, system_language, translated
from ergodepth.core.language import text as text_module
from ergodepth.core.language.extraction import marked_phrases

TRANSLATED = pytest.mark.parametrize("lang", languages()[1:])
BOTH_FORMS = re.compile(r"\((을|를|은|는|이|가|와|과|으|으로|로)\)|을/를|은/는|이/가|와/과|과/와|으로/로")
AFTER_A_FIELD = re.compile(r"""\}['"`\u2019\u201d」』]?[을를은는이가와과으로나라며여랑야든]""")
"""The first syllable of either form of each particle or ending that goes by the final consonant before it."""


def has_unsure_particle(phrase):
    return bool(BOTH_FORMS.search(phrase) or AFTER_A_FIELD.search(phrase))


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


def test_no_korean_particle_depends_on_a_value():
    """Put a noun after the field, as in "{path} 파일을", or the field last, after a colon."""
    assert [phrase for phrase in catalogue.phrases("ko").values() if has_unsure_particle(phrase)] == []


@pytest.mark.parametrize(
    "phrase",
    ["파일을(를)", "값(으)로", "값(이)라는", "값이/가", "{path}은", "{name!r}와", "'{risk}'로", "{shape}이어야"],
)
def test_an_unsure_particle_is_caught(phrase):
    assert has_unsure_particle(phrase)


@pytest.mark.parametrize("phrase", ["{path} 파일을", "{path}에", "'{risk}'입니다", "값({text})은", "{most} 이하"])
def test_a_particle_that_suits_every_value_passes(phrase):
    assert not has_unsure_particle(phrase)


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
