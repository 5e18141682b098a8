import pytest

from engine.analysis.files import Checker
from engine.definitions.project import load_project, project_at
from engine.errors import UnsupportedError
from engine.locations import LocalLocation
from tests.engine.passwords import obscure_password
from tests.engine.support import (
    OUT,
    START,
    action,
    pipeline,
    prepare,
    run,
    save,
    save_metadata,
    say,
    transform,
    variables,
    workflow,
)


def save_resolver(home, name, kind, **options):
    save_metadata(home, "variable-resolver", name, **{"variable-resolver": {kind: options}})


def save_pipeline_resolver(home, *transforms):
    filename = save(home, "resolver.hpl", pipeline(*transforms))
    names = {"expressionVariableName": "KEY", "outputTransformName": "Out"}
    save_resolver(home, "conf", "Variable-Resolver-Pipeline", filename=filename, **names)


def test_a_pipeline_answers_with_its_first_row_or_a_field_of_it(tmp_path):
    save_pipeline_resolver(tmp_path, variables("KEY", "OUTER"), OUT)
    texts = ["#{conf:${OUTER}/a:KEY} #{conf:b:OUTER} [#{conf:c:absent}]", "#{conf:a/b}", "#{other:a}"]
    outcome = run(workflow(START, *map(say, texts)), home=tmp_path, parameters={"OUTER": "x"})
    assert outcome.said == ["x/a x []", r'{"KEY":"a\/b","OUTER":"x"}', "#{other:a}"]


def test_a_pipeline_that_fails_fails_whatever_asked_it(tmp_path):
    save_pipeline_resolver(tmp_path, variables("KEY"), transform("Out", "Abort", abort_option="ABORT_WITH_ERROR"))
    outcome = run(workflow(START, say("#{conf:a:KEY}")), home=tmp_path, succeeds=False)
    assert "Variable resolver 'conf': Pipeline 'resolver' failed. Transform 'Out'" in outcome.result.reason


def test_a_resolver_that_asks_itself_ends(tmp_path):
    save_pipeline_resolver(tmp_path, transform("Out", "RowGenerator", limit="#{conf:a:KEY}"))
    assert "nested more than" in run(workflow(START, say("#{conf:a}")), home=tmp_path, succeeds=False).result.reason


def test_neither_a_check_nor_the_making_of_a_run_asks_a_pipeline(tmp_path):
    write = transform("Out", "TextFileOutput", file={"name": "${PROJECT_HOME}/asked", "extention": "txt"})
    save_pipeline_resolver(tmp_path, variables("KEY"), write)
    save(tmp_path, "main.hwf", workflow(START, action("Call", "PIPELINE", filename="#{conf:gone.hpl:KEY}")))
    verdict = Checker(load_project(project_at(tmp_path))).check(LocalLocation(tmp_path / "main.hwf"))
    assert verdict.runnable
    assert "only a run asks its variable resolver" in verdict.warnings[0]
    execution = prepare(tmp_path / "main.hwf").execution
    assert not (tmp_path / "asked.txt").exists()
    assert "gone.hpl does not exist" in execution.run().reason
    assert (tmp_path / "asked.txt").exists()


def test_the_password_resolver_reveals_a_variable_and_tells_the_listeners(tmp_path):
    save_resolver(tmp_path, "pw", "HopPassword")
    given = {"PASSWORD": obscure_password("hunter22")}
    outcome, heard = prepare(workflow(START, say("#{pw:PASSWORD} #{pw:UNSET}")), home=tmp_path, parameters=given), {}
    outcome.execution.context.resolution_listeners.append(heard.__setitem__)
    outcome.execution.run()
    assert (outcome.said, heard) == (["hunter22 #{pw:UNSET}"], {"pw:PASSWORD": "hunter22"})


def test_an_action_can_choose_the_password_encoder(tmp_path):
    save_resolver(tmp_path, "pw", "HopPassword", resolveAsVariable=False)
    choose = action("Choose", "SET_PASSWORD_ENCODER", encoder_plugin_id="AES", key_variable="KEY")
    definition = workflow(START, choose, say("#{pw:AES t7w7xgATAGcET1oKuG8pMg==}"))
    assert run(definition, home=tmp_path, parameters={"KEY": "open sesame"}).said == ["hunter22"]
    assert (
        "'Choose': The AES password encoder needs its key"
        in run(definition, home=tmp_path, succeeds=False).result.reason
    )


@pytest.mark.parametrize(("text", "given"), [("#{vault:a:b}", {}), ("${A}", {"A": "#{vault:a:b}"})])
def test_another_kind_is_refused_before_anything_runs(tmp_path, text, given):
    save_resolver(tmp_path, "vault", "Azure-Key-Vault")
    child = save(tmp_path, "child.hwf", workflow(START, say(text, name="Say")))
    with pytest.raises(UnsupportedError, match="child.hwf cannot run: action 'Say': The variable resolver 'vault'"):
        prepare(workflow(START, action("Call", "WORKFLOW", filename=child)), home=tmp_path, parameters=given)
