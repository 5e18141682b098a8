import re

import pytest

from engine.errors import UnsupportedError
from engine.transforms.generate import fake_topics
from engine.values.moments import now_ms
from tests.engine.support import pipeline, run, transform


def field(name, *arguments):
    category, topic = name.split(".")
    return {
        "name": name,
        "type": category,
        "topic": topic,
        "arguments": {"argument": [{"value": each} for each in arguments]},
    }


def faking(*fields, locale="en", rows=20):
    fake = transform("It", "Fake", locale=locale, fields={"field": list(fields)})
    return pipeline(transform("Rows", "RowGenerator", limit=rows), fake)


def test_topics_have_their_types_and_follow_their_arguments():
    fields = field("Internet.emailAddress"), field("number.numberBetween", 5, 8), field("DateAndTime.past", 2, "DAYS")
    rows = run(faking(*fields)).rows("It")
    assert len(set(rows)) == 20
    for address, number, moment in rows:
        assert re.fullmatch(r"\S+@\S+", address)
        assert number in (5, 6, 7)
        assert 0 <= now_ms() - moment < 3 * 86_400_000


def test_the_locale_decides_the_language():
    assert all(
        re.search("[а-я]", name) for name in run(faking(field("Name.lastName"), locale="ru")).batch("It").values(0)
    )


@pytest.mark.parametrize("locale", ["en", "pt-BR"])
def test_every_topic_without_arguments_gives_a_value(locale):
    names = [name for name in fake_topics._TOPICS if fake_topics.find_topic(*name.split("."), arguments=0)]
    (row,) = run(faking(*map(field, names), locale=locale, rows=1)).rows("It")
    assert len(row) > 150
    assert None not in row


def test_brazils_tax_numbers_are_known_in_any_locale():
    ((number,),) = run(faking(field("cpf.valid"), rows=1)).rows("It")
    assert re.fullmatch(r"\d{3}\.\d{3}\.\d{3}-\d\d", number)


def test_an_unknown_topic_is_refused_by_name():
    with pytest.raises(UnsupportedError, match=r"the topic Yoda\.height"):
        run(faking(field("Yoda.height")))


def test_an_argument_that_does_not_fit_is_named():
    outcome = run(faking(field("number.digits", "many")), succeeds=False)
    assert "number.digits cannot be made of (many)" in outcome.result.reason
