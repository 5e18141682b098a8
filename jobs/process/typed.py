"""Holds a job to the rule for what an operator has typed, with the very files and variables that it runs with."""

import threading
from collections.abc import Mapping

from engine.definitions.job_dates import FILE
from engine.definitions.parsing import Definition
from engine.definitions.typed_values import Launch
from engine.runtime.context import RunContext
from engine.runtime.execution import Execution
from engine.runtime.typed_text import Typed, is_one_word
from jobs.process.specification import Specification


def admitted_values(specification: Specification, definition: Definition, context: RunContext) -> dict[str, str]:
    """Those that take the place of the specification's. It tells the context of them, or raises NotAllowed."""
    values = specification.run_variables | specification.parameters
    names = values.keys() & set(specification.typed_parameters)
    # Whoever delivers a file chooses its name.
    file = context.variables.resolve(values.get(FILE, "")) if FILE not in names else ""
    if not names and is_one_word(file):
        return {}
    launch = Launch(context.project, definition, values, specification.run_configuration)
    # A web service names the variables that take a request's body and headers.
    offered = names - specification.parameters.keys()
    texts = launch.admit(names, offered) | ({} if is_one_word(file) else {FILE: file})
    undeclared = {name: texts[name] for name in names - offered - launch.declared}
    authored = {} if all(map(is_one_word, texts.values())) else launch.authored(but_for=texts)
    context.typed = Typed(texts, undeclared.keys(), authored)
    if undeclared:
        _judge_further_files(launch, undeclared, context)
    return texts


def _judge_further_files(launch: Launch, undeclared: Mapping[str, str], context: RunContext) -> None:
    """Such as one whose name comes from a row."""
    judging = threading.Lock()

    def judge(execution: Execution) -> None:
        with judging:
            if execution.uri not in judged:
                launch.contents.add_file(execution.definition)
                launch.refuse_undeclared(undeclared)
                judged.update(launch.contents.files)

    judged = set(launch.contents.files)
    context.observers.append(judge)
