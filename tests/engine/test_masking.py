import time

import pytest

from engine.definitions.secrets import secrets_in
from engine.definitions.variables import Variables
from engine.masking import MASK, Mask, masked_value, names_a_secret, secrets_within
from tests.engine.passwords import obscure_password


def test_a_secret_is_masked_whole_escaped_or_line_by_line():
    mask = Mask(["p@ss word", "p@ss", "BEGIN KEY\nabcdefgh", ""])
    assert mask("p@ss word, p%40ss%20word, abcdefgh.") == f"{MASK}, {MASK}, {MASK}."


# The secrets stand between « and ».
MARKED = [
    "sftp://ann:«hunter22»@host/a",
    "smtp://ann@example.org:«p@ss»@host:25",
    "sftp://ann:«pa/ss»@host/ann@example.org",
    "redis://:«hunter22»@cache/0",
    "jdbc:postgresql://h/db?password=«hunter22»",
    "jdbc:postgresql://h/db?user=a&password=«a;b'c)d»&sslpassword=«x»&ssl=true",
    "jdbc:sqlserver://h:1433;user=ann@corp;password=«a&b c»;encrypt=true",
    "jdbc:sqlserver://h;trustStorePassword=«x»",
    "Driver={ODBC Driver 18};UID=a;PWD={«a;b}}c»};Encrypt=no",
    'Data Source=h; Password = "«a;b»"; User Id=a',
    "Password=«hunter22»;User Id=a",
    "AccountName=a;AccountKey=«ab/c+d==»;EndpointSuffix=x",
    "host=h password=«a;b» dbname=d",
    "host=h password = '«a b\\' c»' dbname=d",
    "PGPASSWORD=«hunter22» psql --password=«x»",
    "jdbc:oracle:thin:ada/«hunter22»@h:1521/x",
    'jdbc:oracle:thin:ada/"«p@ss»"@tns_alias',
    "ada/«hunter22»@//h/x",
    "ada/«hunter22»@db.example.org:1521/x",
    "ada/«hunter22»@ORCL",
    "sqlplus -s ada/«hunter22»@orcl",
    "(DESCRIPTION=(WALLET_PASSWORD=«a b»)(HOST=h))",
    "https://h/x?token=«abc»&page=2",
    "https://h/x?page=2&api_key=«abc»",
    "https://h/x?sv=1&sig=«a%2Fb»&X-Amz-Signature=«0f»",
    "grant_type=x&client_secret=«abc»&scope=all",
    "url=jdbc:mysql://h/db?password=«x»",
    '{"user": "a", "password": "«a \\" b»", "apiKey":"«k»"}',
    '{"url":"jdbc:mysql://h/db?password=«x»","user":"a"}',
    "Authorization: Bearer «a.b-c»",
]


@pytest.mark.parametrize("marked", MARKED)
def test_a_secret_within_a_value_is_masked_although_nobody_named_it(marked):
    pieces = marked.replace("»", "«").split("«")
    value, shown = "".join(pieces), MASK.join(pieces[::2])
    assert (masked_value(value), secrets_within(value)) == (shown, pieces[1::2])
    assert masked_value(shown) == shown
    for message in ("Cannot reach {} after 3 tries", "Cannot reach '{}'. Try again"):
        assert Mask()(message.format(value)) == message.format(shown)


def test_the_last_password_of_a_value_may_hold_spaces():
    assert masked_value("Server=h;Password=correct horse") == f"Server=h;Password={MASK}"


@pytest.mark.parametrize(
    "text",
    [
        "The password is wrong: ask ann@example.org for a token",
        "http://host:8080/people/ann@example.org?mail=bob@example.org",
        "jdbc:sqlserver://h:1433;user=ann@corp",
        "file://C:/mail/ann@example.org out/ann@example.org.csv actions/checkout@v4",
        "jdbc:postgresql://h/db?password=${DB_PASSWORD}&user=a",
        "sftp://ann:${PASSWORD}@host",
        "https://h/x?password=&token_type=bearer&max_tokens=5&bypass=1&usePassword=true",
        "Finished processing (I=0, O=0, R=3, W=3, U=0, E=0), pass=2 passed=7",
        "UPDATE users SET password = ?, name = ? WHERE token = other.token AND account_key=7",
        "if password == expected",
        "PWD=/srv/etl PASSWORD_FILE=/run/secret",
        f"Parameter DB_PASSWORD = [{MASK}]",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert Mask()(text) == masked_value(text) == text


@pytest.mark.parametrize(
    "piece", ["a", " ", "; ", "a://b:", "a/b", 'a/"', "a/b@", "pwd={ ", "pwd=' ", "; pwd=a", "pwd", "sqlplus -a ", ")"]
)
def test_a_long_line_takes_no_time(piece):
    started = time.process_time()
    Mask()(f"@ password=x {piece * (100_000 // len(piece))}")
    assert time.process_time() - started < 1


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


def test_a_known_secret_that_is_also_a_mark_does_not_uncover_another():
    assert Mask(["password"])("jdbc:x://host?password=hunter22&a=1") == "jdbc:x://host?********=********&a=1"
