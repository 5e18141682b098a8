import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.definitions.document import Parameter
from engine.definitions.passwords import reveal_password
from engine.definitions.variables import Variables
from engine.errors import HopError
from tests.engine.passwords import obscure_password


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("${A}/%%A%%", "1/1"),
        ("${B}", "1 and 1"),
        ("${a} ${UNKNOWN}", "${a} ${UNKNOWN}"),
        ("a$[09,41]", "a\tA"),
        ("100%% of ${", "100%% of ${"),
        ("#{vault:db}", "#{vault:db}"),
    ],
)
def test_references_are_resolved_as_in_hop(text, resolved):
    assert Variables(A="1", B="${A} and ${A}").resolve(text) == resolved


def test_a_variable_that_refers_to_itself_is_named():
    with pytest.raises(HopError, match="A -> B -> A"):
        Variables(A="${B}", B="${A}").resolve("${A}")


def test_variables_that_multiply_each_other_are_refused_quickly():
    variables = Variables({f"V{n}": f"${{V{n + 1}}}" * 10 for n in range(40)}, V40="x")
    with pytest.raises(HopError, match="too long"):
        variables.resolve("${V0}")


@given(st.text("${}%[]#:,AB41", max_size=20), st.text("${}%AB", max_size=10))
def test_any_text_resolves_or_gives_a_hop_error(text, value):
    with contextlib.suppress(HopError):
        assert isinstance(Variables(A=value, B="b").resolve(text), str)


@pytest.mark.parametrize(
    ("given_value", "default", "inherited", "expected"),
    [("given", "default", "parent", "given"), ("", "default", "parent", "parent"), ("", "default", "", "default"),
     ("", "", "parent", "")],
)  # fmt: skip
def test_a_parameter_follows_hops_precedence(given_value, default, inherited, expected):
    variables = Variables(P=inherited)
    variables.activate([Parameter(name="P", default=default)], {"P": given_value})
    assert variables["P"] == expected


def test_an_encrypted_password_is_read_also_through_a_variable():
    stored = "Encrypted 2be98afc86aa7f2e4cb1aa265cd86aac8"
    assert reveal_password("${SECRET}", Variables(SECRET=stored)) == "cluster"
    assert reveal_password("plain", Variables()) == "plain"


@given(st.text(st.characters(min_codepoint=32, codec="utf-8"), max_size=30))
def test_an_obscured_password_reads_back(password):
    assert reveal_password(obscure_password(password), Variables()) == password


# Each is hunter22, as Apache Hop encrypted it with the key "open sesame".
@pytest.mark.parametrize(
    "stored", ["AES2 uJSchqub6qBgREaUTjV+Hrt50j7xGqKeA1GmxLZiwlJSOBzv", "AES t7w7xgATAGcET1oKuG8pMg=="]
)
def test_an_aes_password_is_read_with_its_key_alone(tmp_path, stored):
    (tmp_path / "key").write_text("open sesame\r\n")
    encoder = {"HOP_PASSWORD_ENCODER_PLUGIN": stored.split()[0]}
    assert reveal_password(stored, Variables(encoder, HOP_AES_ENCODER_KEY="open sesame")) == "hunter22"
    assert reveal_password(stored, Variables(encoder, HOP_AES_ENCODER_KEY_FILE=str(tmp_path / "key"))) == "hunter22"
    with pytest.raises(HopError, match="another key"):
        reveal_password(stored, Variables(encoder, HOP_AES_ENCODER_KEY="wrong"))
    with pytest.raises(HopError, match="needs its key"):
        reveal_password(stored, Variables(encoder))
