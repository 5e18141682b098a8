import time

from tests.engine.support import START, action, assign, run, say, workflow


def test_wait_for_waits():
    began = time.monotonic()
    run(workflow(START, action("Wait", "DELAY", maximumTimeout="${N}", scaletime=0)), parameters={"N": "1"})
    assert time.monotonic() - began >= 1


def test_write_to_log_keeps_to_the_level():
    assert run(workflow(START, say("shown"), say("hidden", loglevel="Detailed"))).said == ["shown"]


def test_variables_are_set_in_order_and_substituted_only_on_request():
    later = {**assign(C="${A}"), "replacevars": False}
    outcome = run(
        workflow(START, assign(A="1", B="${A}2"), later, {**assign(A="3"), "name": "Again"}, say("${B} ${C}"))
    )
    assert outcome.said == ["12 3"]


def test_variables_come_from_a_properties_file(tmp_path):
    (tmp_path / "v.properties").write_bytes("\ufeffA = caf\\u00e9 \\\r\n  noir\r\n# note\r\nB: é\r\n".encode())
    from_file = action("Read", "SET_VARIABLES", filename="${PROJECT_HOME}/v.properties")
    assert run(workflow(START, from_file, say("${A}/${B}")), home=tmp_path).said == ["café noir/é"]


def test_the_parent_scope_needs_a_parent():
    outcome = run(workflow(START, assign("PARENT_WORKFLOW", A="1")), succeeds=False)
    assert "cannot be set in the parent workflow" in outcome.result.reason
