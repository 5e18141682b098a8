"""Variable resolvers: the metadata that answers a reference such as `#{name:path:key}`."""

import json

from engine.definitions.node import Node
from engine.definitions.options import options, read_options, tag
from engine.definitions.passwords import reveal_password
from engine.definitions.pipeline import PipelineDefinition
from engine.definitions.run_configuration import find_run_configuration
from engine.definitions.variables import Variables
from engine.errors import DefinitionError, HopError, UnsupportedError
from engine.runtime.context import RESOLVERS, RunContext
from engine.runtime.execution import Call, Caller, Execution
from engine.runtime.pipeline import PipelineRun
from engine.runtime.vault import VAULT_KINDS, VaultResolver
from engine.values.batch import Batch


@options
class StoredResolver:
    # Holds one child, named after the kind of resolver.
    kinds: Node = tag("variable-resolver", factory=Node)


@options
class PasswordResolver:
    path_names_variable: bool = tag("resolveAsVariable", default=True)
    needs_variable: bool = tag("failIfVariableNotDefined", default=False)

    def answer(self, path: str, variables: Variables) -> str:
        if not self.path_names_variable:
            return reveal_password(path, variables)
        name = path.strip()
        if self.needs_variable and name not in variables:
            raise HopError(f"The password variable '{name}' is not set")
        return reveal_password(f"${{{name}}}", variables) if name in variables else ""


@options
class PipelineResolver:
    filename: str = ""
    run_configuration: str = tag("runConfigurationName", default="")
    path_variable: str = tag("expressionVariableName", default="")
    output: str = tag("outputTransformName", default="")

    def answer(self, path: str, caller: Caller) -> str:
        """The first row that the output transform reads, as a JSON object of texts."""
        pipeline = self._pipeline(path, caller)
        row: dict[str, str | None] = {}

        def keep_first(batch: Batch) -> None:
            if not row:
                row.update((name, batch.slice(0, 1).text(name)[0]) for name in batch.layout.names)

        pipeline.copies_of(caller.variables.resolve(self.output))[0].read_listeners.append(keep_first)
        result = pipeline.run()
        if result.errors or result.stopped:
            raise HopError(f"Pipeline '{pipeline.name}' failed. {result.reason or 'It was stopped'}")
        return _as_json(row)

    def _pipeline(self, path: str, caller: Caller) -> PipelineRun:
        resolve, context = caller.variables.resolve, caller.execution.context.unobserved()
        if not (resolve(self.filename) and resolve(self.path_variable)):
            raise DefinitionError("It needs a pipeline, and the name of the variable that takes the expression")
        definition = context.load(context.project.locate(resolve(self.filename)))
        configuration = find_run_configuration(context.metadata, "pipeline", resolve(self.run_configuration))
        if not isinstance(definition, PipelineDefinition) or configuration.engine.name.lower() != "local":
            raise DefinitionError("It can only run a pipeline, and only locally")
        given = {resolve(self.path_variable): path}
        return PipelineRun(definition, context, Call(parameters=given, variables=given), configuration, caller)


def resolve_reference(
    context: RunContext, execution: Execution | None, name: str, arguments: str, variables: Variables
) -> str | None:
    """None leaves the reference as it is written, as for a pipeline's or a server's answer where nothing may run."""
    kind = next(iter(context.metadata.load(RESOLVERS, name, StoredResolver).kinds.children), Node())
    path, key, *_ = *arguments.split(":"), ""
    if kind.name == "HopPassword":
        value = _picked(read_options(PasswordResolver, kind).answer(path, variables), key)
    elif kind.name not in ("Variable-Resolver-Pipeline", *VAULT_KINDS):
        raise UnsupportedError(f"The variable resolver '{name}' needs Apache Hop")
    else:
        try:
            vault = VaultResolver.of(kind) if kind.name in VAULT_KINDS else None
            if not execution or context.only_checks:
                context.unanswered.add(f"#{{{name}:{arguments}}}")
                return None
            caller = Caller(execution, execution.id, name, variables, execution.log)
            if vault:
                return vault.answer(path, key, caller)
            answer = read_options(PipelineResolver, kind).answer(path, caller)
        except HopError as error:
            raise type(error)(f"Variable resolver '{name}': {error}") from None
        value = _picked(answer, key)
    if value is not None:
        for listener in context.resolution_listeners:
            listener(f"{name}:{arguments}", value)
    return value


def _picked(answer: str, key: str) -> str | None:
    if not answer:
        return None
    return _member(answer, key) if key else answer


def _member(answer: str, key: str) -> str:
    try:
        member = json.loads(answer).get(key)
    except (ValueError, AttributeError):
        raise HopError(f"A variable resolver's answer is no JSON object, so it has no member '{key}'") from None
    if member is None:
        return ""
    return member if isinstance(member, str) else _as_json(member)


def _as_json(value: object) -> str:
    # Hop escapes slashes too.
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).replace("/", "\\/")
