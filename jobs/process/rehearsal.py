"""What a forked process does while it waits for its job: it pays for what is slow only the first time."""

from engine.definitions.parsing import parse_definition
from engine.definitions.project import Project
from engine.definitions.variables import Variables
from engine.runtime.context import RunContext
from engine.runtime.execution import Execution
from engine.runtime.launch import create_execution, user_call
from engine.runtime.result import Result

_PIPELINE = b"""
<pipeline>
  <info><name>rehearsal</name></info>
  <order><hop><from>Row</from><to>Result</to><enabled>Y</enabled></hop></order>
  <transform>
    <name>Row</name><type>RowGenerator</type><limit>1</limit>
    <fields><field><name>word</name><type>String</type></field></fields>
  </transform>
  <transform><name>Result</name><type>RowsToResult</type></transform>
</pipeline>
"""


def prepare_rehearsal() -> Execution:
    """This much runs no Polars operation."""
    definition, context = parse_definition(_PIPELINE), RunContext(Project(Variables({}), {}))
    return create_execution(definition, context, user_call(definition, context, {}))


def rehearse() -> Result:
    """Starts Polars' threads, and copies the pages that every run writes to. It touches no file and logs nowhere."""
    result = prepare_rehearsal().run()
    for rows in result.rows:
        rows.frame.fill_null("").write_csv()
    return result
