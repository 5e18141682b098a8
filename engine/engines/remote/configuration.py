"""What a Remote run configuration says."""

from engine.definitions.metadata import Metadata
from engine.definitions.options import options, read_options, tag
from engine.definitions.run_configuration import RunConfiguration
from engine.definitions.variables import Variables
from engine.errors import DefinitionError


@options
class RemoteEngine:
    server: str = tag("hop_server", default="")
    # The one to use on the server.
    run_configuration: str = tag("run_config", default="")
    poll_delay: str = tag("server_poll_delay", default="")
    poll_interval: str = tag("server_poll_interval", default="")
    exports: bool = tag("export_resources", default=False)
    source_folder: str = tag("resources_source_folder", default="")
    target_folder: str = tag("resources_target_folder", default="")


def remote_engine(configuration: RunConfiguration, kind: str, metadata: Metadata, variables: Variables) -> RemoteEngine:
    """Raises if it is incomplete, or if the run would be sent on for ever."""
    engine = read_options(RemoteEngine, configuration.engine)
    for value, what in ((engine.server, "Hop server"), (engine.run_configuration, "run configuration to use there")):
        if not variables.resolve(value):
            raise DefinitionError(f"The Remote run configuration '{configuration.name}' names no {what}")
    key, chain, link = f"{kind}-run-configuration", [configuration.name], configuration
    while link.engine.name.lower() == "remote":
        name = variables.resolve(read_options(RemoteEngine, link.engine).run_configuration)
        if name in chain:
            raise DefinitionError(f"The Remote run configuration leads back to itself: {' -> '.join([*chain, name])}")
        if metadata.find(key, name) is None:
            break
        chain.append(name)
        link = metadata.load(key, name, RunConfiguration)
    return engine
