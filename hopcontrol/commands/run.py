"""`hopcontrol run`: hop-run's options and exit codes."""

import argparse
import sys
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import IO

from engine.definitions.discovery import discover_project
from engine.definitions.node import parse_json
from engine.definitions.project import HOP_VERSION
from engine.errors import HopError, describe
from engine.runtime.context import RunContext
from engine.runtime.execution import Execution
from engine.runtime.launch import create_execution, load_file, user_call
from engine.runtime.log import Listener, Log, LogLevel, LogLine
from engine.runtime.start_log import mask_of
from hopcontrol.interrupts import stopping_on_signals
from hopcontrol.options import HopRunParser, add_environment_options, add_parameter_options, assignments, parameters_in

SUCCEEDED, FAILED = 0, 1


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    asked = parser.parse_args(arguments)
    if asked.help:
        parser.print_help()
        return FAILED
    if asked.version:
        from importlib.metadata import version

        print(f"hopcontrol {version('hopcontrol')}, for Apache Hop {HOP_VERSION}")
        return SUCCEEDED
    if not asked.file:
        parser.error("name the pipeline or workflow to run with -f")
    asked.parameters = parameters_in(asked, parser)
    try:
        asked.system_properties = assignments(asked.system_properties, ",")
    except ValueError as error:
        parser.error(str(error))
    try:
        return _run(asked)
    except (HopError, OSError) as error:
        print(f"ERROR: {describe(error)}", file=sys.stderr)
        return FAILED


def _run(asked: argparse.Namespace) -> int:
    project = discover_project(
        asked.file,
        project=asked.project,
        environment=asked.environment,
        environment_files=asked.environment_files,
        system_properties=asked.system_properties,
    )
    context = RunContext(project, LogLevel(project.variables.resolve(asked.level)))
    if asked.metadata_export:
        export = project.locate(context.variables.resolve(asked.metadata_export))
        project.metadata.add_export(parse_json(project.source.read(export), str(export)))
    if asked.printoptions:
        print("\n".join(f"OPTION: {name} : {value}" for name, value in vars(asked).items() if value))
    definition = load_file(context, asked.file)
    call = user_call(definition, context, asked.parameters, asked.runconfig)
    call.start_action = asked.startaction
    execution = create_execution(definition, context, call)
    shown = _with_details_masked(execution)
    with ExitStack() as stack:
        if asked.logfile:
            from engine.runtime.log_file import logging_to

            log_file = project.locate(context.variables.resolve(asked.logfile))
            stack.enter_context(logging_to(log_file, shown, append=False, create_folder=True))
        if sys.stdout.isatty():
            from hopcontrol.live_counts import live_counts

            shown.listeners.append(stack.enter_context(live_counts(execution)))
        else:
            shown.listeners.append(_writer(sys.stdout.buffer))
        for warning in project.warnings:
            context.log.error(warning)
        interrupted = stack.enter_context(stopping_on_signals(execution))
        execution.start()
        result = execution.wait()
    return SUCCEEDED if result and result.success and not interrupted.is_set() else FAILED


def _with_details_masked(root: Execution) -> Log:
    """Gets the run's lines. Those that a higher level adds, such as the SQL that is sent, hold no secret variable."""
    shown = Log(root.log.subject)

    def show(line: LogLine) -> None:
        if line.level in (LogLevel.DETAILED, LogLevel.DEBUG):
            line = replace(line, message=mask_of(root.running())(line.message))
        elif root.context.secrets.spellings:
            line = replace(line, message=root.context.secrets(line.message))
        for listener in tuple(shown.listeners):
            listener(line)

    root.context.log.listeners.append(show)
    return shown


def _writer(file: IO[bytes]) -> Listener:
    lock = threading.Lock()

    def write(line: LogLine) -> None:
        with lock, suppress(BrokenPipeError):
            file.write(f"{line}\n".encode(errors="replace"))
            file.flush()

    return write


def _parser() -> argparse.ArgumentParser:
    parser = HopRunParser(
        prog="hopcontrol run",
        description="Run a pipeline or workflow. Exit status: 0 succeeded, 1 failed, 9 bad arguments.",
        add_help=False,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("-f", "--file", default="", help="the .hpl or .hwf, also looked for under the project's home")
    add("-r", "--runconfig", default="", help="the run configuration (default: the project's default, or local)")
    add("-j", "--project", default="", help="a project of hop-config.json (default: the one that holds the file)")
    add_environment_options(parser)
    add_parameter_options(parser)
    add("-l", "--level", default="Basic", help=", ".join(level.value for level in LogLevel))
    add("-lf", "--logfile", default="", help="a file that gets a copy of the log")
    add("-s", "--system-properties", action="append", default=[], metavar="NAME=VALUE,...", help="engine switches")
    add("-a", "--startaction", default="", help="the action that a workflow starts at")
    add(
        "-m",
        "--metadata-export",
        default="",
        metavar="FILE",
        help="a JSON export that overrides the project's metadata",
    )
    add("-o", "--printoptions", action="store_true", help="print these options before running")
    add("-au", "--allow-unsupported", action="store_true", help="accepted; as in Hop, it has no effect on a local run")
    add("-v", "--version", action="store_true", help="print the version")
    add("-h", "--help", action="store_true", help="print this help")
    return parser
