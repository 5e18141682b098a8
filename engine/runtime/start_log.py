"""What the level Detailed shows of a run as it starts: its file, and its parameters."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from engine.definitions.secrets import secrets_in
from engine.definitions.variables import Variables
from engine.locations import locate
from engine.masking import MASK, Mask, masked_value, names_a_secret
from engine.runtime.log import LogLevel

if TYPE_CHECKING:
    from engine.runtime.execution import Execution

_ENCODED = ("Encrypted ", "AES ", "AES2 ")


def log_start(run: "Execution") -> None:
    if not run.log.shows(LogLevel.DETAILED):
        return
    # Its callers' too, since a parameter may hide the variable that its value was made from.
    mask = mask_of(run.lineage())
    if run.uri:
        run.log.detailed(mask(f"File: {locate(run.uri)}"))
    declared = [parameter.name for parameter in run.properties.parameters]
    for name in dict.fromkeys([*declared, *run.call.variables]):
        value = run.variables[name]
        shown = MASK if value and (names_a_secret(name) or value.startswith(_ENCODED)) else mask(masked_value(value))
        run.log.detailed(f"{'Parameter' if name in declared else 'Variable'} {name} = [{shown}]")


def mask_of(runs: Iterable["Execution"]) -> Mask:
    """Hides the secrets among their variables, and whatever a variable resolver has answered."""
    mask = Mask()
    for run in runs:
        # Without the resolver, which would run pipelines for the sake of a log line.
        variables = Variables(run.variables)
        mask.add([*secrets_in(variables, variables), *run.context.resolved_values, *run.context.secrets.spellings])
    return mask
