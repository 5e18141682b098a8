"""The metadata that a run reads whether or not its file names it."""

from engine.definitions.metadata import Metadata
from engine.definitions.run_configuration import run_configurations
from engine.runtime.logging_pipelines import LogSettings
from engine.runtime.probes import ProbeSettings


def read_shared_metadata(metadata: Metadata, kind: str) -> None:
    """Raises what would keep every `pipeline`, or every `workflow`, from starting."""
    run_configurations(metadata, kind)
    for name in metadata.names(f"{kind}-log"):
        metadata.load(f"{kind}-log", name, LogSettings)
    for name in metadata.names("pipeline-probe") if kind == "pipeline" else ():
        metadata.load("pipeline-probe", name, ProbeSettings)
