import dataclasses
import re
import time
from typing import get_args, get_origin

import pytest

from engine.analysis.settings import Limits, settings_of, texts_in
from engine.definitions.document import Step
from engine.definitions.node import parse_xml
from engine.definitions.options import declared_options
from engine.masking import MASK, Mask
from engine.runtime.participant import options_class
from engine.runtime.plugin_ids import known_types
from engine.runtime.registry import class_of

SECRET = "hunter2Zq"


def settings(plugin_id, tags, role="transform", **limits):
    step = Step(type=plugin_id, source=parse_xml(f"<step><name>a</name>{tags}</step>".encode(), "a step"))
    return {each.label: each for each in settings_of(role, step, Mask(["of-the-project"]), Limits(**limits))}


def table(setting):
    return [{cell.label: cell.text for cell in row.parts if not cell.is_default} for row in setting.parts]


def grid(names, *rows):
    fields = "".join(f"<field><name>{name}</name><type>BigNumber</type></field>" for name in names)
    lines = "".join("<line>" + "".join(f"<item>{item}</item>" for item in row) + "</line>" for row in rows)
    return f"<fields>{fields}</fields><data>{lines}</data>"


def test_options_are_in_words_and_defaults_are_told_apart():
    shown = settings("ExecSql", "<sql>delete from t</sql><execute_each_row>Y</execute_each_row>")
    script = shown["SQL script"]
    assert (script.text, script.language, script.is_default) == ("delete from t", "sql", False)
    assert [each.text for each in shown.values() if not each.is_default and each.kind == "choice"] == ["Yes"]
    assert "No" in [each.text for each in shown.values() if each.is_default]
    assert list(texts_in(list(shown.values()))) == [script]


def test_a_grid_is_a_table_under_its_fields_names_and_can_be_cut():
    shown = settings("DataGrid", grid(["customer_key", "b"], ["1", "2"], ["3"], ["5", "6"]), items=2)
    assert table(shown["Fields"])[0] == {"Name": "customer_key", "Type": "BigNumber"}
    assert table(shown["Data"]) == [{"customer_key": "1", "b": "2"}, {"customer_key": "3", "b": ""}]
    assert shown["Data"].left_out == 1


def test_a_text_is_cut_only_once_it_is_masked():
    script = settings("ExecSql", "<sql>select 'of-the-project' from t</sql>", characters=12)["SQL script"]
    assert (script.text, script.left_out) == ("select '****", 12)


@pytest.mark.parametrize(("plugin_id", "bad"), [("KafkaConsumer", ""), ("DataGrid", "<length>many</length>")])
def test_a_step_whose_options_cannot_be_read_gives_its_tags(plugin_id, bad):
    shown = settings(plugin_id, f"<topic>orders</topic><fields><field><name>id</name>{bad}</field></fields>")
    assert list(shown) == ["topic", "fields"]
    assert shown["topic"].text == "orders"
    assert table(shown["fields"])[0]["name"] == "id"


@pytest.mark.parametrize(
    ("plugin_id", "tags", "still_shown"),
    [
        ("DataGrid", grid(["user", "Password"], ["ann", SECRET]), "ann"),
        ("DataGrid", grid(["name", "setting"], ["db.password", SECRET], ["db.host", "pg1"]), "pg1"),
        ("Constant", f"<fields><field><name>api_key</name><nullif>{SECRET}</nullif></field></fields>", "api_key"),
        ("Constant", f"<fields><field><name>pwd</name><nullif>{SECRET}_secret</nullif></field></fields>", "pwd"),
        ("Rest", f"<url>https://ann:{SECRET}@example.org/a?token={SECRET}</url>", "example.org"),
        ("Rest", "<httpPassword>${API_PASSWORD}</httpPassword><url>of-the-project</url>", "${API_PASSWORD}"),
        (
            "FilterRows",
            f"<compare><condition><leftvalue>password</leftvalue><value><text>{SECRET}</text></value></condition></compare>",
            "password",
        ),
        ("Unknown", f"<tokenValue>{SECRET}</tokenValue><sasKey>{SECRET}</sasKey><host>pg1</host>", "pg1"),
        ("Unknown", f"<credentials><one>{SECRET}</one></credentials><a>Encrypted 2be98afc86aa7f2e4</a>", "one"),
        ("Unknown", f"<h><default>{SECRET}_token</default><name>Authorization</name></h>", "Authorization"),
        ("Unknown", f"<option><key>sasl.password</key><value>{SECRET}</value></option>", "sasl.password"),
        ("Unknown", f"<headerName>Cookie</headerName><headerValue>{SECRET}</headerValue>", "Cookie"),
    ],
)
def test_a_secret_that_nobody_marked_is_masked(plugin_id, tags, still_shown):
    shown = repr(settings(plugin_id, tags))
    assert not re.search(f"{SECRET}|of-the-project|2be98afc", shown)
    assert still_shown in shown


@pytest.mark.parametrize(
    "code",
    [
        "CREATE USER ann PASSWORD '{}' VALID UNTIL 'infinity'",
        "ALTER USER ann IDENTIFIED BY {};",
        "CREATE LOGIN ann WITH PASSWORD = N'{}'",
        "COPY t FROM 's3://b' SECRET_ACCESS_KEY '{}'",
        "SELECT dblink_connect('host=pg1 password={}')",
        'var apiToken = "{}";',
        "fetch(url, {{ apiKey: '{}' }})",
        'setVariable("DB_PASSWORD", "{}", "r")',
        "curl -u ann:{} example.org",
        "curl -H 'X-Api-Key: {}' example.org",
        "mysql -h db -p{} sales",
        "load --password {} --fast",
        "Bearer {}",
        "<wsse:Password Type='text'>{}</wsse:Password>",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
        "AES2 {}AAAAAAAAAAAA==",
    ],
)
def test_a_secret_within_code_is_masked(code):
    masked = Mask().written(code.format(SECRET))
    assert SECRET not in masked
    assert MASK in masked
    assert masked.startswith(code[:4])


@pytest.mark.parametrize(
    "code",
    [
        "SELECT name, password, 'x' AS token FROM users WHERE kind = 'basic' -- Basic information",
        "CREATE USER ann PASSWORD '${PASSWORD}'",
        "mkdir -p out && sort -u names",
    ],
)
def test_code_without_a_secret_is_left_as_it_is(code):
    assert Mask().written(code) == code


def test_one_secret_does_not_hide_the_mark_of_another():
    mask = Mask(["password", "correct horse"])
    assert mask.written(f"x --token correct horse --password {SECRET}") == f"x --token {MASK} --{MASK} {MASK}"


def test_masking_takes_time_in_step_with_the_length():
    started = time.process_time()
    for piece in ("a", " ", "\n", "<a ", "('", "token '", "mysql ", "identified with ", "-u ", "Bearer "):
        Mask().written(piece * (30_000 // len(piece)))
    assert time.process_time() - started < 2


def text_options(cls, seen):
    for option, declared in declared_options(cls):
        kind = get_args(declared)[0] if get_origin(declared) is list else declared
        if kind is str:
            yield cls, option, declared
        elif dataclasses.is_dataclass(kind) and kind not in seen:
            seen.add(kind)
            yield from text_options(kind, seen)


def test_every_option_that_says_password_token_or_key_is_masked():
    # These name a field, a file or a variable.
    holds_no_secret = re.compile(
        r"(_field|_file|_variable|_name|_rename|_checking)$|^(left_|right_)?keys$|^technical_key$"
        r"|^(name|element) .*key_field|target_attribute_key|key_value"
    )
    classes = {options_class(class_of(role, each)) for role in ("transform", "action") for each in known_types(role)}
    seen, masked = set(), 0
    for cls, option, kind in (found for each in classes for found in text_options(each, seen)):
        spelled = " ".join([option.name, *option.metadata.get("paths", ())])
        if not re.search("pass(word|phrase)|token|key|secret", spelled, re.IGNORECASE):
            continue
        if holds_no_secret.search(option.name) or holds_no_secret.search(spelled):
            continue
        step = Step(options=cls(**{option.name: SECRET if kind is str else [SECRET]}))
        assert SECRET not in repr(settings_of("transform", step, Mask())), f"{cls.__name__}.{option.name}"
        masked += 1
    assert masked >= 15
