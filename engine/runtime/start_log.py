"""What the level Detailed shows of a run as it starts: its file, and its parameters."""

from typing import TYPE_CHECKING

from engine.definitions.secrets import secrets_in
from engine.locations import locate
from engine.masking import MASK, Mask, names_a_secret
from engine.runtime.log import LogLevel

if TYPE_CHECKING:
    from engine.runtime.execution import Execution

_ENCODED = ("Encrypted ", "AES ", "AES2 ")


def log_start(run: "Execution") -> None:
    if not run.log.shows(LogLevel.DETAILED):
        return
    # Without its resolver, which would run pipelines for the sake of a log line.
    variables = run.variables.copy()
    variables.resolver = None
    # The caller's too, since a parameter may hide the variable that its value was made from.
    mask = Mask(secrets_in([variables, run.caller.variables if run.caller else {}], variables))
    mask.add(run.context.resolved_values)
    if run.uri:
        run.log.detailed(mask(f"File: {locate(run.uri)}"))
    declared = [parameter.name for parameter in run.properties.parameters]
    for name in dict.fromkeys([*declared, *run.call.variables]):
        value = variables[name]
        shown = MASK if value and (names_a_secret(name) or value.startswith(_ENCODED)) else mask(value)
        run.log.detailed(f"{'Parameter' if name in declared else 'Variable'} {name} = [{shown}]")
