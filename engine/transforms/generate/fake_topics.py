"""The topics of Hop's Fake data transform, by the names of its Java library, made with Python's Faker."""

import inspect
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from engine.values.calendar import DAY_MS
from engine.values.moments import from_datetime, now_ms
from engine.values.types import HopType, Value

_UNIT_MS = {"MILLISECONDS": 1, "SECONDS": 1000, "MINUTES": 60_000, "HOURS": 3_600_000, "DAYS": DAY_MS}
_OLDER_CATEGORIES = {"dateandtime": "date", "timeanddate": "date", "crypto": "hashing"}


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


def _from_template(template: str) -> Callable[[Any], str]:
    """`{city}` is what that method of Faker gives, `{a|b}` one of the choices, and `#` a digit."""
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


_GENRES = "{Biography|Comic|Crime|Essay|Fantasy|History|Horror|Humor|Mystery|Poetry|Romance|Science fiction|Western}"
_INDUSTRIES = "{Accounting|Airlines|Banking|Construction|Education|Farming|Insurance|Logistics|Mining|Retail|Software}"
_DEPARTMENTS = "{Automotive|Baby|Beauty|Books|Clothing|Computers|Electronics|Garden|Grocery|Health|Sports|Tools|Toys}"
_MATERIALS = "{Aluminum|Bronze|Concrete|Cotton|Granite|Leather|Linen|Paper|Plastic|Rubber|Silk|Steel|Wooden|Wool}"
_PRODUCTS = "{Bag|Bench|Bottle|Chair|Clock|Coat|Gloves|Hat|Keyboard|Knife|Lamp|Plate|Shirt|Shoes|Table|Wallet|Watch}"
_SENIORITIES = "{Associate|Chief|Junior|Lead|Principal|Regional|Senior}"
_POSITIONS = "{Administrator|Analyst|Architect|Assistant|Consultant|Designer|Director|Engineer|Manager|Planner}"
_TEMPLATES = {
    "name": {
        "name fullName": "{name}",
        "nameWithMiddle": "{first_name} {last_name} {last_name}",
        "firstName": "{first_name}",
        "femaleFirstName": "{first_name_female}",
        "maleFirstName": "{first_name_male}",
        "lastName": "{last_name}",
        "prefix": "{prefix}",
        "suffix": "{suffix}",
        "title": "{job}",
        "username": "{user_name}",
        "bloodGroup": "{A|B|AB|O}{+|-}",
    },
    "address": {
        "city cityName": "{city}",
        "cityPrefix": "{city_prefix}",
        "citySuffix": "{city_suffix}",
        "country": "{country}",
        "countryCode": "{country_code}",
        "state": "{administrative_unit}",
        "stateAbbr": "{state_abbr}",
        "zipCode postcode": "{postcode}",
        "zipCodePlus4": "#####-####",
        "streetName": "{street_name}",
        "streetAddress": "{street_address}",
        "streetSuffix": "{street_suffix}",
        "streetAddressNumber buildingNumber": "{building_number}",
        "secondaryAddress": "{secondary_address}",
        "fullAddress": "{street_address}, {city} {postcode}",
        "mailBox": "PO Box ####",
        "latitude": "{latitude}",
        "longitude": "{longitude}",
        "latLon": "{latitude},{longitude}",
        "lonLat": "{longitude},{latitude}",
        "timeZone": "{timezone}",
        "firstName": "{first_name}",
        "lastName": "{last_name}",
    },
    "phoneNumber": {
        "phoneNumber cellPhone phoneNumberNational": "{phone_number}",
        "phoneNumberInternational cellPhoneInternational": "{country_calling_code} ### ### ####",
        "extension subscriberNumber": "####",
    },
    "internet": {
        "emailAddress": "{free_email}",
        "safeEmailAddress": "{safe_email}",
        "username": "{user_name}",
        "password": "{password}",
        "domainName webdomain": "{domain_name}",
        "domainWord": "{domain_word}",
        "domainSuffix": "{tld}",
        "url": "{url}",
        "image avatar": "{image_url}",
        "slug": "{slug}",
        "ipV4Address": "{ipv4}",
        "privateIpV4Address": "{ipv4_private}",
        "publicIpV4Address": "{ipv4_public}",
        "ipV6Address": "{ipv6}",
        "macAddress": "{mac_address}",
        "uuid uuidv4": "{uuid4}",
        "userAgent userAgentAny": "{user_agent}",
        "httpMethod": "{http_method}",
    },
    "credentials": {"username": "{user_name}", "password": "{password}"},
    "avatar": {"image": "{image_url}"},
    "company": {
        "name": "{company}",
        "suffix": "{company_suffix}",
        "industry": _INDUSTRIES,
        "profession": "{job}",
        "buzzword bs": "{bs}",
        "catchPhrase": "{catch_phrase}",
        "url": "www.{domain_name}",
        "logo": "{image_url}",
    },
    "job": {"title": "{job}", "field": _INDUSTRIES, "seniority": _SENIORITIES, "position": _POSITIONS},
    "business": {
        "creditCardNumber": "{credit_card_number}",
        "creditCardType": "{credit_card_provider}",
        "creditCardExpiry": "{future_date}",
        "securityCode": "###",
    },
    "finance": {"creditCard": "{credit_card_number}", "iban": "{iban}", "bic": "{swift}", "usRoutingNumber": "{aba}"},
    "commerce": {
        "department": _DEPARTMENTS,
        "material": _MATERIALS,
        "productName": f"{{Compact|Durable|Elegant|Light|Practical|Rustic|Sleek|Small}} {_MATERIALS} {_PRODUCTS}",
        "price": "{1|2|3|4|5|6|7|8|9}#.##",
        "color": "{safe_color_name}",
        "brand vendor": "{company}",
        "promotionCode": "{Deal|Promo|Sale|Savings}######",
    },
    "currency": {"name": "{currency_name}", "code": "{currency_code}"},
    "money": {"currency": "{currency_name}", "currencyCode": "{currency_code}", "currencySymbol": "{currency_symbol}"},
    "country": {
        "name": "{country}",
        "countryCode2": "{country_code}",
        "currency": "{currency_name}",
        "currencyCode": "{currency_code}",
    },
    "nation": {"language": "{language_name}", "isoLanguage": "{language_code}", "isoCountry": "{country_code}"},
    "book": {
        "author": "{name}",
        "publisher": "{last_name} {Books|House|Press|Publishing}",
        "title": "{catch_phrase}",
        "genre": _GENRES,
    },
    "color": {"name": "{safe_color_name}", "hex": "{hex_color}"},
    "code": {
        "isbn10": "{isbn10}",
        "isbn13": "{isbn13}",
        "ean8 gtin8": "{ean8}",
        "ean13 gtin13": "{ean13}",
        "imei": "#" * 15,
    },
    "idNumber": {"valid ssnValid": "{ssn}"},
    "file": {"fileName": "{file_name}", "extension": "{file_extension}", "mimeType": "{mime_type}"},
    "hashing": {"md5": "{md5}", "sha1": "{sha1}", "sha256": "{sha256}"},
    "demographic": {"sex": "{Female|Male}", "maritalStatus": "{Divorced|Married|Never married|Separated|Widowed}"},
    "gender": {"binaryTypes": "{Female|Male}", "shortBinaryTypes": "{f|m}"},
    "university": {"name": "{city} {College|Institute|University}"},
    "educator": {"university": "{city} University", "campus": "{city} Campus", "secondarySchool": "{city} High School"},
    "app": {"name": "{domain_word}", "author": "{name}", "version": "#.#.#"},
    "artist": {"name": "{last_name}"},
    "funnyName": {"name": "{name}"},
    "team": {
        "name": "{city} {Bears|Eagles|Foxes|Lions|Wolves}",
        "sport": "{baseball|basketball|football|hockey|rugby}",
    },
    "animal": {"name": "{ant|bear|cat|deer|eagle|fox|goat|horse|lion|mouse|otter|rabbit|shark|tiger|wolf|zebra}"},
    "food": {
        "fruit": "{Apple|Banana|Cherry|Fig|Grape|Lemon|Mango|Orange|Peach|Pear|Plum}",
        "vegetable": "{Beans|Broccoli|Cabbage|Carrot|Leek|Lettuce|Onion|Peas|Potato|Spinach}",
        "ingredient": "{Butter|Cheese|Eggs|Flour|Garlic|Honey|Milk|Olive oil|Rice|Sugar}",
        "spice": "{Cardamom|Cinnamon|Cloves|Cumin|Ginger|Nutmeg|Paprika|Pepper|Saffron}",
        "dish": "{Curry|Goulash|Lasagne|Paella|Pizza|Ramen|Risotto|Sushi|Tacos}",
    },
    "programmingLanguage": {"name": "{Ada|C|COBOL|Fortran|Go|Haskell|Java|Lisp|Python|Ruby|Rust|SQL}"},
    "weather": {"description": "{Clear|Cloudy|Fog|Hail|Rain|Showers|Snow|Sunny|Thunderstorms}"},
    "lorem": {"word": "{word}", "character": "{random_lowercase_letter}"},
    "number": {"digit": "#"},
}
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
    "internet.port": Topic(_WHOLE, lambda faker: faker.port_number()),
    "lorem.sentence": Topic(_TEXT, lambda faker, words="6": faker.sentence(int(words))),
    "lorem.paragraph": Topic(_TEXT, lambda faker, sentences="3": faker.paragraph(int(sentences))),
    "lorem.characters": Topic(_TEXT, lambda faker, count="255": faker.lexify("?" * int(count)).lower()),
    "text.text": Topic(_TEXT, lambda faker, count="40": faker.lexify("?" * int(count)).lower()),
    "date.birthday": Topic(HopType.DATE, _birthday),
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
        for category, templates in _TEMPLATES.items()
        for names, template in templates.items()
        for name in names.split()
    },
    **{name.lower(): topic for name, topic in _COMPUTED.items()},
}
