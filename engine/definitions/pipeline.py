"""A pipeline as its .hpl file describes it."""

from engine.definitions.document import Document, Step
from engine.definitions.options import options, tag


@options
class Partitioning:
    method: str = "none"
    schema: str = tag("schema_name", default="")
    field: str = tag("field_name", default="")

    @property
    def active(self) -> bool:
        return self.method.lower() not in ("", "none") and bool(self.schema)

    @property
    def mirrors(self) -> bool:
        return self.method.lower() == "mirror"


@options
class TransformStep(Step):
    distribute: bool = tag(default=True, missing=False)
    custom_distribution: str = ""
    copies: str = "1"
    partitioning: Partitioning = tag(factory=Partitioning)


@options
class PipelineHop:
    source: str = tag("from", default="")
    target: str = tag("to", default="")
    enabled: bool = True


@options
class ErrorHandling:
    source: str = tag("source_transform", default="")
    target: str = tag("target_transform", default="")
    enabled: bool = tag("is_enabled", default=True)
    count_field: str = tag("nr_valuename", default="")
    descriptions_field: str = tag("descriptions_valuename", default="")
    fields_field: str = tag("fields_valuename", default="")
    codes_field: str = tag("codes_valuename", default="")
    max_errors: str = ""
    max_percent: str = tag("max_pct_errors", default="")
    min_rows_for_percent: str = tag("min_pct_rows", default="")


@options
class PipelineDefinition(Document):
    kind = "pipeline"

    transforms: list[TransformStep] = tag("transform", factory=list)
    hops: list[PipelineHop] = tag("order/hop", factory=list)
    error_handling: list[ErrorHandling] = tag("transform_error_handling/error", factory=list)

    @property
    def steps(self) -> list[TransformStep]:
        return self.transforms

    def transform(self, name: str) -> TransformStep | None:
        return next((step for step in self.transforms if step.name.lower() == name.lower()), None)

    def links(self) -> list[tuple[TransformStep, TransformStep]]:
        """The enabled hops in file order. Like Hop, this passes over one that names a deleted transform."""
        steps = {step.name.lower(): step for step in reversed(self.transforms)}
        ends = dict.fromkeys((hop.source.lower(), hop.target.lower()) for hop in self.hops if hop.enabled)
        return [(steps[source], steps[target]) for source, target in ends if source in steps and target in steps]

    def steps_that_run(self) -> list[TransformStep]:
        """Those on an enabled hop, and those on no hop at all."""
        linked = {step.name for link in self.links() for step in link}
        on_a_hop = {name.lower() for hop in self.hops for name in (hop.source, hop.target)}
        return [step for step in self.transforms if step.name in linked or step.name.lower() not in on_a_hop]

    def names_of_type(self, plugin_id: str) -> list[str]:
        """Of the transforms that run."""
        return [step.name for step in self.steps_that_run() if step.type.lower() == plugin_id.lower()]

    def error_hop_of(self, name: str) -> ErrorHandling | None:
        """Hop goes by whether the hop is enabled, whatever the file's `is_enabled` says."""
        enabled = {(hop.source.lower(), hop.target.lower()) for hop in self.hops if hop.enabled}
        for handling in self.error_handling:
            if handling.source.lower() == name.lower() and (name.lower(), handling.target.lower()) in enabled:
                return handling
        return None
