"""The topics of Hop's Fake data transform, by the names of its Java library, made with Python's Faker."""

import inspect
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from engine.transforms.generate.fake_templates import TEMPLATES
from engine.values.calendar import DAY_MS
from engine.values.moments import from_datetime, now_ms
from engine.values.types import HopType, Value

_UNIT_MS = {"MILLISECONDS": 1, "SECONDS": 1000, "MINUTES": 60_000, "HOURS": 3_600_000, "DAYS": DAY_MS}
_OLDER_CATEGORIES = {"dateandtime": "date", "timeanddate": "date", "crypto": "hashing", "elder": "elderScrolls"}
_NOT_ONLY_INTS = {
    "numberbetween": ("long", "long"),
    "randomnumber": ("int", "boolean"),
    "randomdouble": ("int", "long", "long"),
}


class Topic(NamedTuple):
    type: HopType
    # Takes a faker, and then the field's arguments as text.
    make: Callable[..., Value]


def find_topic(category: str, name: str, arguments: int) -> Topic | None:
    topic = _TOPICS.get(f"{_OLDER_CATEGORIES.get(category.lower(), category)}.{name}".lower())
    if topic:
        try:
            inspect.signature(topic.make).bind(None, *[""] * arguments)
        except TypeError:
            return None
    return topic


def java_types(category: str, name: str, arguments: int) -> list[str]:
    """Of a topic's arguments."""
    if name.lower() in ("past", "future") and arguments:
        amount = "long" if category.lower() == "timeanddate" else "int"
        return [amount] * (arguments - 1) + ["java.util.concurrent.TimeUnit"]
    return [*_NOT_ONLY_INTS.get(name.lower(), ()), *["int"] * arguments][:arguments]


def _from_template(template: str) -> Callable[[Any], str]:
    parts = [part for part in re.split(r"(\{.*?\})", template) if part]

    def filled(faker: Any, part: str) -> str:
        if not part.startswith("{"):
            return faker.numerify(part)
        return faker.random.choice(part[1:-1].split("|")) if "|" in part else str(getattr(faker, part[1:-1])())

    return lambda faker: "".join([filled(faker, part) for part in parts])


def _between(faker: Any, low: str, high: str) -> int:
    first, last = sorted((int(low), int(high)))
    return faker.random.randrange(first, max(last, first + 1))


def _random_number(faker: Any, digits: str = "", strict: str = "false") -> int:
    if not digits:
        return faker.random.randrange(-(2**63), 2**63)
    return faker.random_number(min(int(digits), 18), strict.lower() == "true")


def _birthday(faker: Any, youngest: str = "18", oldest: str = "65") -> int:
    return from_datetime(faker.date_of_birth(minimum_age=int(youngest), maximum_age=int(oldest)))


def _elapsed(faker: Any, most: str, least: str, unit: str) -> int:
    """Hop passes the most and a unit, or the most, the least and a unit."""
    least, unit = (least, unit) if unit else ("0", least)
    return faker.random.randint(int(least) * _UNIT_MS[unit], int(most) * _UNIT_MS[unit])


_TEXT, _WHOLE = HopType.STRING, HopType.INTEGER
_COMPUTED = {
    "bool.bool": Topic(HopType.BOOLEAN, lambda faker: faker.pybool()),
    "number.digits": Topic(_TEXT, lambda faker, count: faker.numerify("#" * int(count))),
    "number.randomDigit": Topic(_WHOLE, lambda faker: faker.random.randint(0, 9)),
    "number.randomDigitNotZero": Topic(_WHOLE, lambda faker: faker.random.randint(1, 9)),
    "number.positive": Topic(_WHOLE, lambda faker: faker.random.randrange(1, 2**31)),
    "number.negative": Topic(_WHOLE, lambda faker: -faker.random.randrange(1, 2**31)),
    "number.numberBetween": Topic(_WHOLE, _between),
    "number.randomNumber": Topic(_WHOLE, _random_number),
    "number.randomDouble": Topic(
        HopType.NUMBER, lambda faker, places, low, high: round(faker.random.uniform(int(low), int(high)), int(places))
    ),
    "barcode.ean8": Topic(_WHOLE, lambda faker: int(faker.ean8())),
    "barcode.ean13": Topic(_WHOLE, lambda faker: int(faker.ean13())),
    "hashing.sha512": Topic(_TEXT, lambda faker: faker.hexify("^" * 128)),
    "country.countryCode3": Topic(_TEXT, lambda faker: faker.country_code("alpha-3").lower()),
    "internet.port": Topic(_WHOLE, lambda faker: faker.port_number()),
    "lorem.sentence": Topic(_TEXT, lambda faker, words="6": faker.sentence(int(words))),
    "lorem.paragraph": Topic(_TEXT, lambda faker, sentences="3": faker.paragraph(int(sentences))),
    "lorem.characters": Topic(_TEXT, lambda faker, count="255": faker.lexify("?" * int(count)).lower()),
    "text.text": Topic(_TEXT, lambda faker, count="40": faker.lexify("?" * int(count)).lower()),
    "date.birthday": Topic(HopType.DATE, _birthday),
    "date.birthdayLocalDate": Topic(HopType.DATE, _birthday),
    "date.past": Topic(
        HopType.DATE, lambda faker, most="365", least="DAYS", unit="": now_ms() - _elapsed(faker, most, least, unit)
    ),
    "date.future": Topic(
        HopType.DATE, lambda faker, most="365", least="DAYS", unit="": now_ms() + _elapsed(faker, most, least, unit)
    ),
}
_TOPICS = {
    **{
        f"{category}.{name}".lower(): Topic(_TEXT, _from_template(template))
        for category, templates in TEMPLATES.items()
        for names, template in templates.items()
        for name in names.split()
    },
    **{name.lower(): topic for name, topic in _COMPUTED.items()},
}
