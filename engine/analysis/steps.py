"""Has one step describe itself, and decides which of its complaints are certain."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

from engine.analysis.described import DescribedStep
from engine.analysis.doubt import (
    UNKNOWN,
    Influence,
    Stream,
    influence_of,
    settled,
    settled_description,
)
from engine.analysis.watched import Watched
from engine.definitions.document import Step
from engine.definitions.parsing import Definition
from engine.definitions.pipeline import ErrorHandling, PipelineDefinition
from engine.errors import HopError
from engine.kernels.layouts import shape
from engine.runtime.description import Description
from engine.runtime.error_hop import ErrorHop
from engine.runtime.execution import FAILURES
from engine.runtime.refusals import role_in
from engine.runtime.registry import class_of, options_of


def unknown_step(step: Step, inputs: dict[str, Stream]) -> DescribedStep:
    return DescribedStep(step, inputs, output=replace(UNKNOWN, influence=influence_of(inputs.values())))


def describe_step(
    step: Step, definition: Definition, given: Watched, handling: ErrorHandling | None = None
) -> DescribedStep:
    described = unknown_step(step, given.streams)
    try:
        cls, options = class_of(role_in(definition), step.type), options_of(role_in(definition), step)
    except HopError as error:
        # Why it cannot run is said elsewhere.
        return replace(described, failure=error)
    try:
        _fill(described, cls.describe(options, given), given, handling)
    except HopError as error:
        described.failure = error
        if given.is_sure_of(error):
            (described.warnings if given.is_for_errors else described.problems).append(str(error))
        _fill_despite_failure(described, cls, given, handling)
    except FAILURES as error:  # A fault in one type, which may be a plug-in's, must leave the rest known.
        described.failure = error
    if given.took_input and isinstance(definition, PipelineDefinition):
        _compare_streams(described, given.main_streams, takes_mixed=cls.takes_mixed_layouts)
    return described


def _fill(described: DescribedStep, description: Description, given: Watched, handling: ErrorHandling | None) -> None:
    if given.took_input and not given.streams and not description.output:
        # It passes on rows but has no hop to get them from, so a caller or a unit test sends them.
        given.is_firm = False
    used = frozenset(column for each in description.uses for column in each.sources)
    described.influence = given.influence | Influence(used=used)
    given.influence |= Influence(frozenset(description.reads), used)
    targets = {name.lower(): given.stream_of(layout) for name, layout in description.targets.items()}
    described.output = given.stream_of(description.output)
    if description.targets and not description.output:
        # Its rows go only to the targets that it names.
        described.output = replace(described.output, is_firm=False)
    if handling:
        rejected = given.input if description.rejected is None else description.rejected
        stream = given.stream_of(ErrorHop.layout_of(handling, rejected, given.resolve))
        targets[handling.target.lower()] = replace(stream, is_for_errors=True)
    described.description, described.targets, described.calls = settled_description(description), targets, given.calls
    described.has_answered = True


def _fill_despite_failure(described: DescribedStep, cls: Any, given: Watched, handling: ErrorHandling | None) -> None:
    """With any field allowed and no database asked, it can mostly still tell what it reads and writes."""
    streams = {source: Stream(settled(each.layout, is_open=True)) for source, each in given.streams.items()}
    lenient = Watched(given.name, given.describer, given.variables, streams)
    lenient.influence = given.influence
    lenient.asks_databases = lenient.has_names = lenient.is_firm = False
    with suppress(*FAILURES):
        _fill(described, cls.describe(described.step.options, lenient), lenient, handling)


def _compare_streams(described: DescribedStep, streams: Mapping[str, Stream], *, takes_mixed: bool) -> None:
    """Only types that clash fail a run: once both streams bring rows, to a transform that wants one layout."""
    sure = {source: each for source, each in streams.items() if source and each.is_firm and each.has_names}
    unlike = [pair for pair in combinations(sure, 2) if _differ(sure[pair[0]], sure[pair[1]])]
    clashing = [pair for pair in unlike if _clash(sure[pair[0]], sure[pair[1]])]
    clash = next((each.clash for each in streams.values() if each.clash), "")
    if unlike:
        both = ", and ".join(f"({sure[source].layout}) from '{source}'" for source in (clashing or unlike)[0])
        clash = both if clashing else clash
        if takes_mixed or not clash:
            described.warnings.append(f"Streams of different layouts meet here: {both}")
    if clash and takes_mixed:
        described.output = replace(described.output, clash=clash)
    elif clash:
        described.problems.append(f"Streams of different layouts meet here: {clash}")


def _differ(one: Stream, other: Stream) -> bool:
    if one.has_types and other.has_types:
        return shape(one.layout) != shape(other.layout)
    return [name.lower() for name in one.layout.names] != [name.lower() for name in other.layout.names]


def _clash(*both: Stream) -> bool:
    if not all(each.has_types and not each.is_for_errors for each in both):
        return False
    return any(one.type is not other.type for one, other in zip(*(each.layout for each in both), strict=False))
