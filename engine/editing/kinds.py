"""The kinds of hop: which ones a step offers, which a hop has, and how it gets another.

A workflow keeps the kind in the hop. A pipeline keeps it in the options of the steps at its ends, or in its error
handling, so a hop can have several: the true rows of a filter may be a lookup's info.
"""

from typing import NamedTuple

from engine.definitions.document import Step
from engine.definitions.options import SOURCE, TARGET
from engine.definitions.parsing import Definition
from engine.definitions.pipeline import ErrorHandling, PipelineDefinition
from engine.definitions.workflow import ActionStep, WorkflowHop
from engine.editing.graph import Hop, class_or_none, error_handling_in, find_hop, joins, same, step_named
from engine.editing.mentions import Mention, mentions_of
from engine.errors import DefinitionError


class Kind(NamedTuple):
    id: str
    label: str
    style: str
    caption: str = ""
    mention: Mention | None = None


MAIN = Kind("main", "Main output", "main")
ERROR = Kind("error", "Error handling", "error", "error")
SUCCESS = Kind("success", "Success hop", "success")
FAILURE = Kind("failure", "Failure hop", "failure")
ALWAYS = Kind("always", "Unconditional hop", "always")


def outlets_of(definition: Definition, step: Step) -> list[Kind]:
    """For a hop that leaves it. The first is the usual one."""
    cls = class_or_none(definition, step)
    if isinstance(step, ActionStep):
        return [SUCCESS, FAILURE, ALWAYS] if cls is None or cls.evaluates else [ALWAYS]
    named = [_outlet(each) for each in mentions_of(definition, step) if each.refers_to == TARGET and each.word]
    return [MAIN, *named, *([ERROR] if can_handle_errors(definition, step) else [])]


def inlets_of(definition: Definition, step: Step) -> list[Kind]:
    return [
        Kind(f"from:{each.path}", f"Info: {each.word}", "info", each.word, each)
        for each in mentions_of(definition, step)
        if each.refers_to == SOURCE and each.word
    ]


def can_handle_errors(definition: Definition, step: Step) -> bool:
    """Of a type that we do not know, only the file can tell."""
    has_it = any(same(each.source, step.name) and each.target for each in error_handling_in(definition))
    return has_it or getattr(class_or_none(definition, step), "supports_error_hop", False)


def kinds_of(definition: Definition, hop: Hop, outlets: list[Kind], inlets: list[Kind]) -> list[Kind]:
    """Those that it has, of what its ends offer."""
    if isinstance(hop, WorkflowHop):
        return [ALWAYS if hop.unconditional else SUCCESS if hop.on_success else FAILURE]
    return [
        *([ERROR] if is_error_hop(definition, hop) else []),
        *(kind for kind in outlets if kind.mention and same(kind.mention.name, hop.target)),
        *(kind for kind in inlets if kind.mention and same(kind.mention.name, hop.source)),
    ] or [MAIN]


def is_error_hop(definition: Definition, hop: Hop) -> bool:
    return any(joins(each, hop.source, hop.target) for each in error_handling_in(definition))


def give_kind(definition: Definition, hop: Hop, kind_id: str) -> None:
    source, target = step_named(definition, hop.source), step_named(definition, hop.target)
    outlets, inlets = outlets_of(definition, source), inlets_of(definition, target)
    kind = next((kind for kind in outlets + inlets if kind.id == kind_id), None)
    if kind is None:
        raise DefinitionError(f"A hop from '{source.name}' to '{target.name}' cannot be of the kind '{kind_id}'")
    if isinstance(hop, WorkflowHop):
        hop.unconditional = kind is ALWAYS
        hop.on_success = hop.on_success if kind is ALWAYS else kind is SUCCESS
        return
    rivals = outlets + inlets if kind is MAIN else outlets if kind in outlets else inlets
    for held in kinds_of(definition, hop, outlets, inlets):
        if held is ERROR and kind is not ERROR and ERROR in rivals:
            end_error_handling(definition, hop)
        elif held.mention and held in rivals and not _go_together(held, kind):
            held.mention.name = ""
    if kind.mention:
        kind.mention.name = target.name if kind in outlets else source.name
    elif kind is ERROR and isinstance(definition, PipelineDefinition):
        _send_errors(definition, source, target, is_enabled=hop.enabled)


def handling_of(definition: PipelineDefinition, step: Step) -> ErrorHandling | None:
    return next((each for each in definition.error_handling if same(each.source, step.name)), None)


def end_error_handling(definition: Definition, hop: Hop) -> None:
    """Its fields and limits stay for the next error hop, as in Hop."""
    for handling in error_handling_in(definition):
        if joins(handling, hop.source, hop.target):
            handling.target, handling.enabled = "", False


def _outlet(mention: Mention) -> Kind:
    word = mention.word
    if word in ("true", "false"):
        return Kind(f"to:{mention.path}", f"Result is {word.upper()}", word, word, mention)
    return Kind(f"to:{mention.path}", word[0].upper() + word[1:], "target", word, mention)


def _go_together(held: Kind, new: Kind) -> bool:
    """Several cases, and the default too, may take one hop."""
    return bool(held.mention and new.mention and (held.mention.rows or new.mention.rows))


def _send_errors(definition: PipelineDefinition, source: Step, target: Step, *, is_enabled: bool) -> None:
    if not (handling := handling_of(definition, source)):
        definition.error_handling.append(handling := ErrorHandling(source=source.name))
    # That hop would be left to take the good rows.
    if not same(handling.target, target.name) and find_hop(definition, source.name, handling.target):
        raise DefinitionError(f"'{source.name}' already sends its errors to '{handling.target}'. Delete that hop first")
    handling.target, handling.enabled = target.name, is_enabled
