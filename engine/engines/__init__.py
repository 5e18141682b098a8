"""Where a run configuration can send a run, besides the runtime's own Local engine."""

# By the engine's name in a run configuration, in lower case: `module:Class` of an Execution.
ENGINES = {"remote": "remote.run:RemoteRun"}
