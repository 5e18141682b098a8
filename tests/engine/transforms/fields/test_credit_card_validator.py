import pytest

from tests.engine.transforms.grids import through

OPTIONS = {"fieldname": "number", "resultfieldname": "valid", "cardtype": "brand", "notvalidmsg": "why"}


@pytest.mark.parametrize(
    ("number", "only_digits", "verdict"),
    [
        ("4242424242424242", False, (True, "Visa", None)),
        ("4242424242424241", False, (False, None, "Not a valid number for Visa.")),
        ("4242 4242 4242 4242", False, (False, None, "This card is not valid!")),
        ("4242 4242 4242 4242", True, (True, "Visa", None)),
        ("79927398713", False, (True, None, None)),
        ("18", False, (False, None, "This card is not valid!")),
        ("42x2", False, (False, None, "Credit card number can only contain numbers")),
        (None, True, (False, None, "Card number cannot be blank!")),
    ],
)
def test_a_number_gets_a_verdict_a_brand_and_a_reason(number, only_digits, verdict):
    outcome = through(["number"], [[number]], "CreditCardValidator", {**OPTIONS, "onlydigits": only_digits})
    assert outcome.rows("It") == [(number, *verdict)]
