"""The symbols and names that a locale gives to numbers and dates."""

from dataclasses import dataclass
from functools import cache

from engine.values import settings


@dataclass(frozen=True, slots=True)
class Names:
    short: tuple[str, ...]
    long: tuple[str, ...]

    def written(self, position: int, letters: int) -> str:
        return (self.long if letters >= 4 else self.short)[position]


@dataclass(frozen=True, slots=True, eq=False)
class Locale:
    name: str
    decimal: str
    group: str
    minus: str
    currency: str
    currency_code: str
    months: Names
    # The forms for a month that stands alone, which differ in Slavic languages.
    lone_months: Names
    # From Monday, which is 0 wherever a weekday is a number.
    weekdays: Names
    day_halves: Names
    eras: Names
    first_weekday: int
    days_in_first_week: int


def _abbreviated(words: str) -> Names:
    return Names(tuple(word[:3] for word in words.split()), tuple(words.split()))


_MONTHS = _abbreviated("January February March April May June July August September October November December")
_AMERICAN = Locale(
    name="en_US",
    decimal=".",
    group=",",
    minus="-",
    currency="$",
    currency_code="USD",
    months=_MONTHS,
    lone_months=_MONTHS,
    weekdays=_abbreviated("Monday Tuesday Wednesday Thursday Friday Saturday Sunday"),
    day_halves=_abbreviated("AM PM"),
    eras=_abbreviated("BC AD"),
    first_weekday=6,
    days_in_first_week=1,
)


def locale(name: str = "") -> Locale:
    """By a name such as `pt_BR`; blank is the default locale."""
    return _load(name or settings.current().locale)


@cache
def _load(name: str) -> Locale:
    if name in ("en_US", "en"):
        return _AMERICAN
    import babel
    from babel.numbers import get_territory_currencies

    language, _, country = name.replace("-", "_").partition("_")
    country = country.partition("_")[0].upper()
    known = next(filter(babel.localedata.exists, (f"{language.lower()}_{country}", language.lower())), None)
    if known is None:
        return _AMERICAN
    data = babel.Locale.parse(known)
    symbols = data.number_symbols["latn"]
    code = next(iter(get_territory_currencies(country)), "XXX")

    def names(widths: dict, keys: range | tuple[str, ...], long: str = "wide") -> Names:
        return Names(
            *(tuple(widths[width][key].replace("\u202f", "\xa0") for key in keys) for width in ("abbreviated", long))
        )

    return Locale(
        name=known,
        decimal=symbols["decimal"],
        group=symbols["group"],
        minus=symbols["minusSign"],
        currency=data.currency_symbols.get(code, code),
        currency_code=code,
        months=names(data.months["format"], range(1, 13)),
        lone_months=names(data.months["stand-alone"], range(1, 13)),
        weekdays=names(data.days["format"], range(7)),
        day_halves=names(data.day_periods["format"], ("am", "pm"), "abbreviated"),
        eras=names(dict(data.eras), range(2), "abbreviated"),
        first_weekday=data.first_week_day,
        days_in_first_week=data.min_week_days,
    )
