"""Hop's Vault and OpenBao resolvers, against a real Vault."""

import json
import sys

import pytest

from engine.analysis.files import Checker
from engine.definitions.project import load_project, project_at
from engine.errors import UnsupportedError
from engine.locations import LocalLocation
from engine.masking import MASK
from hopcontrol.command import main
from tests.engine.passwords import obscure_password
from tests.engine.support import START, grid, pipeline, prepare, run, save, save_metadata, say, transform, workflow
from tests.servers.certificates import make_certificate
from tests.servers.vault import ROOT_TOKEN, running_vault
from tests.servers.web import answer, web_server

PASSWORD = 'a/"é" ${x}'
AS_HOP_SAVES_IT = {
    "vaultToken": ROOT_TOKEN,
    "pathPrefix": "",
    "namespace": None,
    "verifyingSsl": False,
    "pemFilePath": "",
    "pemString": "",
    "openTimeout": "",
    "readTimeout": "",
}


@pytest.fixture(scope="module")
def vault():
    with running_vault() as server:
        server.store("dwh", password="the first")
        server.store("dwh", password=PASSWORD, port=5432, pin="123", empty="")
        server.store("a%20b%23c", word="spaced")
        server.call("POST", "sys/mounts/old", type="kv", options={"version": "1"})
        server.call("POST", "old/dwh", password="of version 1")
        yield server


def save_vault(home, address, kind="Vault-Variable-Resolver", name="vault", **options):
    stored = AS_HOP_SAVES_IT | {"vaultAddress": address} | options
    save_metadata(home, "variable-resolver", name, **{"variable-resolver": {kind: stored}})


def said(home, text, **parameters):
    return run(workflow(START, say(text)), home=home, parameters=parameters).said[0]


def failure(home, text="#{vault:secret/data/dwh:pin}"):
    return run(workflow(START, say(text)), home=home, succeeds=False).result.reason


@pytest.mark.parametrize(
    ("prefix", "text", "expected"),
    [
        ("", "#{vault:secret/data/dwh:password}", PASSWORD),
        ("", "#{vault:secret/data/${NAME}:port} [#{vault:/secret/data/dwh:empty}]", "5432 []"),
        ("", "#{vault:secret/data/dwh}", '{"empty":"","password":"a/\\"é\\" ${x}","pin":"123","port":5432}'),
        ("", "#{vault:secret/data/dwh?version=1:password}", "the first"),
        ("", "#{vault:secret/data/a b#c:word} #{vault:secret/data/a%20b%23c:word}", "spaced spaced"),
        ("secret/data/", "#{vault:dwh:pin}", "123"),
        ("secret/data", "#{vault:dwh:pin}", "123"),
        ("secret/data/d", "#{vault:wh:pin}", "123"),
    ],
)
def test_the_forms_of_a_reference(vault, tmp_path, prefix, text, expected):
    save_vault(tmp_path, vault.url, pathPrefix=prefix)
    assert said(tmp_path, text, NAME="dwh") == expected


def test_options_come_from_variables_and_from_another_resolver(vault, tmp_path):
    vault.store("login", token=ROOT_TOKEN)
    save_vault(tmp_path, "${ADDRESS}/", name="first", vaultToken="${TOKEN}")
    save_vault(tmp_path, vault.url, "OpenBao-Variable-Resolver", vaultToken="#{first:secret/data/login:token}")
    given = {"ADDRESS": vault.url, "TOKEN": obscure_password(f"{ROOT_TOKEN}\n")}
    assert said(tmp_path, "#{vault:secret/data/dwh:pin}", **given) == "123"


@pytest.mark.parametrize(
    ("reference", "options", "cause"),
    [
        ("secret/data/gone:a", {}, "has no secret at 'secret/data/gone'"),
        ("secret/dwh:pin", {}, "MOUNT/data/NAME"),
        ("secret/data/dwh:pasword", {}, "has no key 'pasword'. It has: empty, password, pin, port"),
        ("old/dwh:password", {}, "no secret of version 2"),
        ("", {}, "names no path"),
        ("%2e%2e/dwh:pin", {"pathPrefix": "secret/data/team/"}, "holds '..'"),
        ("secret/data/dwh:pin", {"vaultToken": "wrong"}, "403 for 'secret/data/dwh': 2 errors occurred: * permission"),
        ("secret/data/dwh:pin", {"vaultToken": "two\nlines"}, "token holds a space"),
        ("secret/data/dwh:pin", {"vaultToken": "#{vault:a:b}"}, "need its own answer"),
        ("secret/data/dwh:pin", {"vaultToken": "${VAULT_TOKEN}"}, "${VAULT_TOKEN}, which is not set"),
        ("secret/data/dwh:pin", {"vaultToken": None}, "has no token"),
        ("secret/data/dwh:pin", {"vaultAddress": None}, "needs an address"),
    ],
)
def test_a_secret_that_cannot_be_had_fails_the_run_and_nothing_stands_in(
    vault, tmp_path, monkeypatch, reference, options, cause
):
    (tmp_path / ".vault-token").write_text(ROOT_TOKEN)
    for name, value in {"HOME": tmp_path, "VAULT_TOKEN": ROOT_TOKEN, "VAULT_ADDR": vault.url}.items():
        monkeypatch.setenv(name, str(value))
    save_vault(tmp_path, vault.url, **options)
    reason = failure(tmp_path, f"#{{vault:{reference}}}")
    assert "Variable resolver 'vault': " in reason and cause in reason


def test_only_the_given_authority_is_trusted(vault, tmp_path, monkeypatch):
    make_certificate(tmp_path)
    (tmp_path / "ca.pem").write_bytes(b"\xef\xbb\xbf" + vault.authority.read_bytes().replace(b"\n", b"\r\n"))
    for name in ("VAULT_CACERT", "REQUESTS_CA_BUNDLE"):
        monkeypatch.setenv(name, str(vault.authority))
    for trusting in ({"pemFilePath": "${PROJECT_HOME}/ca.pem"}, {"pemString": vault.authority.read_text()}, {}):
        save_vault(tmp_path, vault.tls_url, verifyingSsl=bool(trusting), **trusting)
        assert said(tmp_path, "#{vault:secret/data/dwh:pin}") == "123"
    for file, cause in (("", "verify failed"), ("cert.pem", "verify failed"), ("key.pem", "holds no certificate")):
        save_vault(tmp_path, vault.tls_url, verifyingSsl=True, pemFilePath=file and str(tmp_path / file))
        assert cause in failure(tmp_path)


def test_the_namespace_is_sent_and_the_token_follows_no_redirect(tmp_path):
    with web_server() as standby, web_server() as other:
        standby.answers += [answer(status=307, Location=other.url)]
        save_vault(tmp_path, standby.url, namespace="team/a")
        assert "answered 307" in failure(tmp_path)
        assert standby.seen[0].headers["X-Vault-Namespace"] == "team/a" and not other.seen


def test_a_pipeline_asks_once_and_a_workflow_each_time(vault, tmp_path):
    token = vault.call("POST", "auth/token/create", num_uses=2)["auth"]["client_token"]
    save_vault(tmp_path, vault.url, vaultToken=token)
    text = "#{vault:secret/data/dwh:pin} #{vault:secret/data/dwh:port} #{vault:secret/data/dwh:pin}"
    assert prepare(pipeline(grid("In", ["a"], [])), home=tmp_path).execution.variables.resolve(text) == "123 5432 123"
    assert "answered 403" in failure(tmp_path, text)


def test_the_command_masks_answers_at_every_level(vault, tmp_path, capfd):
    save_vault(tmp_path, vault.url)
    (tmp_path / "project-config.json").write_text("{}")
    save(tmp_path, "say.hwf", workflow(START, say("Pin #{vault:secret/data/dwh:pin} #{vault:secret/data/dwh}.")))
    assert main(["run", "-f", str(tmp_path / "say.hwf")]) == 0
    assert f"Pin {MASK} {MASK}." in capfd.readouterr().out


def test_each_value_in_a_whole_secret_is_masked(vault, tmp_path):
    save_vault(tmp_path, vault.url)
    mask = run(workflow(START, say("#{vault:secret/data/dwh}")), home=tmp_path).execution.context.secrets
    assert mask(f"{PASSWORD} {json.dumps(PASSWORD, ensure_ascii=False)} {ROOT_TOKEN}") == f'{MASK} "{MASK}" {MASK}'


def test_a_job_masks_answers_also_in_an_injected_pipeline(vault, service, page):
    save_vault(service.home, vault.url, name="real")
    vault.store("job", word="sw<rdfish")
    reference = "#{real:secret/data/job:word}"
    abort = transform("Stop", "Abort", abort_option="ABORT_WITH_ERROR", row_threshold=0)
    template = save(service.home, "vault-template.hpl", pipeline(grid("Rows", ["a"], [["1"]]), abort))
    asks = transform("Ask", "GetVariable", fields={"field": {"name": "word", "variable": reference, "type": "String"}})
    mapping = {"target_transform_name": "Stop", "target_attribute_key": "message", "source_transform": "Ask"}
    mappings = {"mapping": mapping | {"source_field": "word"}}
    save(
        service.home,
        "vault.hpl",
        pipeline(asks, transform("Inject", "MetaInject", filename=template, mappings=mappings)),
    )
    job = service.run("vault.hpl")
    settings = page.request.get(f"{service.url}/jobs/{job['id']}/settings/?run=1&step=Stop").text()
    log = service.log(job["id"])
    assert MASK in log and MASK in settings
    assert "rdfish" not in f"{job}{log}{settings}{service.output}"


def test_a_job_asks_for_no_secret_that_it_does_not_use(service):
    with web_server() as server:
        save_vault(service.home, server.url, name="unused")
        job = service.run("greet.hwf", parameters={"DWH_PASSWORD": "#{unused:secret/data/dwh:password}"})
        assert job["status"] == "completed" and not server.seen


def test_a_check_asks_no_server_and_refuses_by_name(tmp_path, monkeypatch):
    file = tmp_path / "uses.hpl"
    save(tmp_path, file.name, pipeline(transform("Rows", "RowGenerator", limit="#{vault:secret/data/a:b}")))

    def problems():
        return Checker(load_project(project_at(tmp_path))).check(LocalLocation(file)).problems

    with web_server() as server:
        save_vault(tmp_path, server.url)
        assert not problems() and not server.seen
        save_vault(tmp_path, server.url, authenticationType="KUBERNETES")
        assert "option 'authenticationType' needs Apache Hop" in problems()[0]
        save_vault(tmp_path, server.url)
        monkeypatch.setitem(sys.modules, "hvac", None)
        with pytest.raises(UnsupportedError, match=r"\[vault\]"):
            prepare(file)
