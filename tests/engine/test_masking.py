import pytest

from engine.definitions.secrets import secrets_in
from engine.definitions.variables import Variables
from engine.masking import MASK, Mask, names_a_secret
from tests.engine.passwords import obscure_password


def test_a_secret_is_masked_whole_escaped_or_line_by_line():
    mask = Mask(["p@ss word", "p@ss", "BEGIN KEY\nabcdefgh", ""])
    assert mask("p@ss word, p%40ss%20word, abcdefgh.") == f"{MASK}, {MASK}, {MASK}."


def test_a_password_in_a_url_is_masked_although_nobody_named_it():
    assert Mask()("sftp://ann:hunter22@host/a ann@host") == f"sftp://ann:{MASK}@host/a ann@host"


@pytest.mark.parametrize(
    "name", ["DB_PASSWORD", "apiKey", "SFTP_PASS", "db.pwd", "PASSWORD_DWH", "AWS_SECRET_ACCESS_KEY"]
)
def test_these_names_tell_of_a_secret(name):
    assert names_a_secret(name)


@pytest.mark.parametrize(
    "name", ["BYPASS", "PASSWORD_FILE", "TOKEN_URL", "KEY", "PASSENGERS", "HOP_PASSWORD_ENCODER_PLUGIN"]
)
def test_these_names_do_not(name):
    assert not names_a_secret(name)


def test_a_connections_password_is_found_as_stored_and_in_the_clear():
    stored = obscure_password("hunter22")
    connections = [{"rdbms": {"POSTGRESQL": {"username": "loader", "password": "${PW}"}}}, {"password": "${UNSET}"}]
    assert set(secrets_in(connections, Variables(PW=stored))) == {"hunter22", stored}
