"""What a forked process does while it waits for its job: it pays for what is slow only the first time."""

import os
from pathlib import Path

from engine.definitions.parsing import parse_definition
from engine.runtime.execution import Execution
from engine.runtime.launch import create_execution, user_call
from engine.runtime.result import Result
from jobs.process.setup import make_context
from jobs.process.specification import Specification

_PIPELINE = f"""
<pipeline>
  <info><name>rehearsal</name></info>
  <order><hop><from>Row</from><to>Nowhere</to><enabled>Y</enabled></hop></order>
  <transform>
    <name>Row</name><type>RowGenerator</type><limit>1</limit>
    <fields><field><name>word</name><type>String</type><nullif>text</nullif></field></fields>
  </transform>
  <transform>
    <name>Nowhere</name><type>TextFileOutput</type><separator>,</separator><enclosure>"</enclosure><header>Y</header>
    <file><name>{os.devnull}</name><extention/></file>
  </transform>
</pipeline>
""".encode()


def prepare_rehearsal() -> Execution:
    """This much runs no Polars operation. Its project is this folder, which has no settings."""
    definition, context = parse_definition(_PIPELINE), make_context(Specification(Path(__file__).parent))
    return create_execution(definition, context, user_call(definition, context, {}))


def rehearse() -> Result:
    """Copies the pages that most runs write to. It changes no file and logs nowhere."""
    return prepare_rehearsal().run()
