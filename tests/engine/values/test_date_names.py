import polars as pl
import pytest

from engine.errors import RowError
from engine.values.convert import convert, convert_value
from engine.values.field import Field
from engine.values.sizes import FEW_ROWS
from engine.values.types import HopType


@pytest.mark.parametrize(
    ("locale", "mask", "text", "day"),
    [
        ("de_DE", "d. MMMM yyyy", "5. März 2024", "2024-03-05"),
        ("de_DE", "d. MMMM yyyy", "5. March 2024", "2024-03-05"),
        ("de_DE", "EEE dd-MMM-yyyy", "Do. 05-Dez-2024", "2024-12-05"),
        ("de_DE", "EEE dd-MMM-yyyy", "Thu 05-DEC-2024", "2024-12-05"),
        ("de_DE", "dd.MMM.yyyy", "05.Jan.2024", "2024-01-05"),
        ("de_DE", "dd.MMM.yyyy", "05.Okt..2024", "2024-10-05"),
        ("pt_BR", "dd/MMM/yyyy", "05/fev/2024", "2024-02-05"),
        ("it", "MMM d yyyy", "March 5 2024", "2024-03-05"),
    ],
)
def test_the_names_of_each_of_several_locales_are_read(locale, mask, text, day):
    field = Field("day", mask=mask, date_locale=f"en_US,{locale}")
    expected = convert_value(day, Field("day", mask="yyyy-MM-dd"), HopType.DATE)
    assert convert_value(text, field, HopType.DATE) == expected
    assert set(convert(pl.Series([text] * FEW_ROWS), field, HopType.DATE)) == {expected}


def test_the_names_of_a_third_language_are_not():
    with pytest.raises(RowError):
        convert_value("5 février 2024", Field("day", mask="d MMMM yyyy", date_locale="en_US,de_DE"), HopType.DATE)
