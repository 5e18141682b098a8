"""Holds what each transform says of itself to what it did, in every pipeline that any test of the engine runs."""

import pytest

from engine.analysis.streams import Stream, describe_pipeline
from engine.runtime.pipeline import PipelineRun
from engine.values.field import Layout


def lacks_rows_that_decide(copy):
    """As in Hop, these give other fields when one of their inputs has no rows."""
    senders = (copy.pipeline.copies_of(name) for name in copy.incoming if name)
    is_one_empty = any(not sum(each.counters.written for each in copies) for copies in senders)
    return is_one_empty and copy.step.type in ("StreamLookup", "FuzzyMatch", "SortedSchemaMerge")


def disagreements(run):
    if any(map(lacks_rows_that_decide, run.copies)):
        return
    from_outside = (copy for copy in run.copies if "" in copy.incoming or copy.step.type == "RowsFromResult")
    fed = {copy.step.name: Stream(copy.input.layout or copy.output_layout or Layout()) for copy in from_outside}
    described = describe_pipeline(run.definition, run.context, run.variables, fed)
    # Where streams meet, the formats are those of whichever comes first.
    has_one_way = all(sum(map(len, copy.incoming.values())) < 2 for copy in run.copies)
    for copy in run.copies:
        step, name = described[copy.step.name], f"{copy.step.type} '{copy.step.name}'"
        transform = next(each for each in run.transforms if each.copy is copy)
        is_declared = transform.side_effect and transform.has_side_effect(transform.options)
        # A preview looks at the SQL of the first three, and the last leaves its file out by itself.
        is_declared = is_declared or copy.step.type in ("TableInput", "DBJoin", "DynamicSqlRow", "MetaInject")
        if step.description.writes and not (is_declared or run.context.preview):
            yield f"{name} writes, but has no side_effect, so a preview would run it"
        if copy.counters.read and not copy.counters.rejected:
            alarms = (problem for problem in step.problems if "different layouts" not in problem)
            yield from (f"{name} ran, although it said: {problem}" for problem in alarms)
        for route in copy.routes or [None]:
            stream = step.stream_to(route.target) if route else step.output
            flowed = route.queues[0].layout if route else copy.output_layout
            if flowed and stream.has_names:
                said, wrote = (facts(stream, layout, has_one_way) for layout in (stream.layout, flowed))
                yield from [f"{name} said {said}, but wrote {wrote}"] if said != wrote else []


def facts(stream, layout, with_formats):
    formats = ("length", "precision", "mask") if with_formats else ()
    names = ("name", "type", *formats) if stream.has_types else ("name",)
    return [" ".join(str(getattr(field, name)) for name in names) for field in layout]


@pytest.fixture(autouse=True)
def descriptions_hold(monkeypatch):
    runs, make = [], PipelineRun.__init__

    def make_and_note(run, *arguments, **options):
        make(run, *arguments, **options)
        # Of a pipeline that is run for each row, once.
        if all(run.definition is not earlier.definition for earlier in runs):
            runs.append(run)

    monkeypatch.setattr(PipelineRun, "__init__", make_and_note)
    yield
    succeeded = [run for run in runs if run.result and run.result.success and not run.result.stopped]
    if found := [text for run in succeeded for text in disagreements(run)]:
        pytest.fail("\n".join(found), pytrace=False)
