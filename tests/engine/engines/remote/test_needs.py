import pytest

from engine.definitions.typed_values import NotAllowed
from engine.engines.remote.needs import Needs
from engine.runtime.typed_text import Typed
from tests.engine.support import START, action, assign, pipeline, prepare, save, save_metadata, transform, workflow
from tests.hopapi.real_hop import point_at

VARIABLES = {"DWH_LOGIN": "letmein", "CRM_LOGIN": "sesame", "API_TOKEN": "t0ken", "COPY": "a sesame", "DAY": "1"}


@pytest.fixture
def home(tmp_path):
    point_at(tmp_path, 1, "cluster", "cluster")
    for name in ("dwh", "crm"):
        save_metadata(tmp_path, "rdbms", name, rdbms={"POSTGRESQL": {"password": f"${{{name.upper()}_LOGIN}}"}})
    return tmp_path


def needs_of(home, *actions, typed=None, **variables):
    save(home, "main.hwf", workflow(START, *actions))
    outcome = prepare(home / "main.hwf", run_configuration="remote", parameters=VARIABLES | variables)
    run = outcome.execution
    run.context.typed = typed or Typed()
    needs = Needs(run, run.definition, "local")
    needs.tell(run.log)
    sent = {f"{key}/{each['name']}" for key, documents in needs.metadata.items() for each in documents}
    kept = run.variables.keys() - needs.variables.keys()
    return sent - {"workflow-run-configuration/local"}, kept, outcome.log


def test_only_what_the_files_name_is_sent_with_its_secrets(home):
    load = transform("crm", "TableOutput", connection="${TARGET}", table="crm")
    child = save(home, "child.hpl", pipeline(load, parameters={"TARGET": ""}))
    handed = {"parameter": [{"name": "TARGET", "value": "DWH"}]}
    sent, kept, log = needs_of(
        home, action("Load", "PIPELINE", filename=child, run_configuration="local", parameters=handed)
    )
    assert sent == {"rdbms/dwh", "pipeline-run-configuration/local"}
    assert kept == {"CRM_LOGIN", "API_TOKEN", "COPY"}
    assert "not sent, as no file uses them: API_TOKEN, COPY, CRM_LOGIN" in log and "Warning" not in log


def test_metadata_is_followed_to_other_metadata_and_to_files(home):
    store = save(home, "store.hpl", pipeline(transform("Keep", "TableOutput", connection="crm")))
    save_metadata(home, "workflow-log", "on", enabled=True, pipelineFilename=store)
    save_metadata(home, "workflow-log", "off", enabled=False, pipelineFilename=store)
    save_metadata(home, "variable-resolver", "vault", **{"variable-resolver": {"Vault": {"token": "${API_TOKEN}"}}})
    save_metadata(home, "minio", "lake", secretKey="x")
    save_metadata(home, "minio", "pond", secretKey="y")
    onward = action("On", "WORKFLOW", filename="lake://a/#{vault:b}.hwf", run_configuration="export")
    sent, kept, _ = needs_of(home, onward)
    assert sent == {
        *("workflow-log/on", "rdbms/crm", "variable-resolver/vault", "minio/lake"),
        *("workflow-run-configuration/export", "server/there"),
    }
    assert kept == {"DWH_LOGIN", "COPY"}


def test_a_script_and_an_encrypted_password_use_their_variables(home):
    save_metadata(home, "rdbms", "aes", rdbms={"POSTGRESQL": {"password": "AES2 abcd"}})
    (home / "load.sh").write_text('curl -H "Key: $API_TOKEN"')
    script, sql = action("Run", "SHELL", filename="${PROJECT_HOME}/load.sh"), action("Ask", "SQL", connection="aes")
    assert {"API_TOKEN", "HOP_AES_ENCODER_KEY"} & needs_of(home, script, HOP_AES_ENCODER_KEY="key!")[1] == {
        "HOP_AES_ENCODER_KEY"
    }
    assert "HOP_AES_ENCODER_KEY" not in needs_of(home, sql, HOP_AES_ENCODER_KEY="key!")[1]


def test_a_name_that_only_the_run_learns_is_warned_of_until_it_is_listed(home):
    sql = action("Ask", "SQL", connection="${LATER}")
    sent, _, log = needs_of(home, sql)
    assert not sent and "'${LATER}' in the action 'Ask' of 'main' is not known here" in log
    sent, kept, log = needs_of(home, sql, REMOTE_ALSO_SEND="crm, API_TOKEN")
    assert (sent, kept) == ({"rdbms/crm"}, {"DWH_LOGIN", "COPY"}) and "Warning" not in log


def test_an_operators_text_is_not_sent_into_a_command(home):
    script = action("Run", "SHELL", insertScript=True, script="echo ${Y}")
    with pytest.raises(NotAllowed, match="X has spaces or signs, and would go into the action 'Run' of 'main' on"):
        needs_of(home, assign(Y="${X}"), script, typed=Typed({"X": "a; b"}), X="a; b")
    assert "MADE_UP" in needs_of(home, script, typed=Typed({"MADE_UP": "a"}, {"MADE_UP"}), MADE_UP="a")[1]
