"""`hopcontrol test`: runs a project's pipeline unit tests."""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.definitions.node import Node, to_xml
from engine.definitions.parsing import Definition, parse_definition
from engine.definitions.project import Project
from engine.definitions.secrets import secrets_in
from engine.errors import HopError, describe
from engine.masking import Mask
from engine.runtime.context import RunContext
from engine.runtime.launch import create_execution, user_call
from engine.runtime.start_log import mask_of
from engine.runtime.unit_tests.unit_test import METADATA_KEY
from hopcontrol.folders import existing_folder, project_of
from hopcontrol.interrupts import stopping_on_signals
from hopcontrol.junit import Outcome, junit_xml
from hopcontrol.options import add_environment_options, add_parameter_options, parameters_in
from hopcontrol.terminal import keeping_output_clear, print_lines

ALL_PASSED, NOT_ALL_PASSED = 0, 1

_INTERRUPTED = "It was interrupted"


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    asked = parser.parse_intermixed_args(arguments)
    asked.parameters = parameters_in(asked, parser)
    try:
        project = _project(asked)
        outcomes = list(_run_all(_names(project, asked.names), asked))
        passed = sum(not (each.failure or each.error) for each in outcomes)
        print_lines(["", f"{passed} of {len(outcomes)} tests passed."])
        if asked.junit:
            asked.junit.parent.mkdir(parents=True, exist_ok=True)
            asked.junit.write_bytes(junit_xml(project.variables["HOP_PROJECT_NAME"], outcomes))
    except (HopError, OSError) as error:
        print_lines([f"ERROR: {describe(error)}"], sys.stderr)
        return NOT_ALL_PASSED
    return ALL_PASSED if passed == len(outcomes) else NOT_ALL_PASSED


def _project(asked: argparse.Namespace) -> Project:
    return project_of(asked.folder, asked, asked.folder)


def _names(project: Project, wanted: list[str]) -> list[str]:
    known = project.metadata.names(METADATA_KEY)
    if not known:
        folders = ", ".join(str(folder.child(METADATA_KEY)) for folder in project.metadata.folders)
        raise HopError(f"There is no unit test in {folders}")
    for name in wanted:
        if name.lower() not in map(str.lower, known):
            raise HopError(f"There is no unit test '{name}'. The project has: {', '.join(known)}")
    return list(dict.fromkeys(wanted)) or known


def _run_all(names: list[str], asked: argparse.Namespace) -> Iterator[Outcome]:
    interrupted = False
    for name in names:
        outcome = Outcome(name, error=_INTERRUPTED) if interrupted else _run(name, asked)
        interrupted = outcome.error == _INTERRUPTED
        verdict = "ERROR" if outcome.error else "FAILED" if outcome.failure else "ok"
        details = (outcome.error or outcome.failure).splitlines()
        print_lines([f"{verdict:6}  {name} ({outcome.seconds:.2f} s)", *(f"{'':8}{line}" for line in details)])
        sys.stdout.flush()
        yield outcome


def _run(name: str, asked: argparse.Namespace) -> Outcome:
    """In a project that is read afresh, so that no test sees what another has set."""
    context, outcome, began = RunContext(_project(asked)), Outcome(name), time.monotonic()
    lines: list[str] = []
    context.log.listeners.append(lambda line: lines.append(str(line)))
    definition = _workflow_for(name)
    try:
        call = user_call(definition, context, asked.parameters, asked.runconfig)
        execution = create_execution(definition, context, call)
    except (HopError, OSError) as error:
        return Outcome(name, error=Mask(secrets_in(context.variables, context.variables))(describe(error)))
    with keeping_output_clear(), stopping_on_signals(execution) as interrupted:
        execution.start()
        result = execution.wait()
    assert result
    mask = mask_of([execution])
    outcome.seconds, outcome.log = time.monotonic() - began, mask("\n".join(lines))
    if interrupted.is_set():
        outcome.error = _INTERRUPTED
    elif not result.success:
        outcome.failure = mask(result.reason).rpartition(f"Unit test '{name}' failed. ")[2] or "It failed"
    return outcome


def _workflow_for(name: str) -> Definition:
    """With the action Run pipeline unit tests, so that a test gives here what it gives in a user's own workflow."""

    def node(tag: str, *children: Node, **texts: str) -> Node:
        return Node(tag, "", [*children, *(Node(key, text) for key, text in texts.items())])

    start = node("action", name="Start", type="SPECIAL")
    test = node("action", node("test_names", node("test_name", name=name)), name="Test", type="RunPipelineTests")
    hop = node("hop", Node("from", "Start"), to="Test", enabled="Y", unconditional="Y")
    return parse_definition(to_xml(node("workflow", node("actions", start, test), node("hops", hop), name="Unit test")))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hopcontrol test",
        description="Run a project's pipeline unit tests. "
        "Exit status: 0 all passed, 1 some did not or none was found, 2 bad arguments.",
    )
    add = parser.add_argument
    add("folder", nargs="?", default=".", type=existing_folder, metavar="DIR", help="the project (default: .)")
    add("names", nargs="*", metavar="NAME", help="the tests to run (default: all)")
    add("--junit", type=Path, metavar="FILE", help="write the results there as JUnit XML")
    add("-r", "--runconfig", default="", help="the workflow run configuration whose variables the tests get")
    add_environment_options(parser)
    add_parameter_options(parser)
    return parser
