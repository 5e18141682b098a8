"""The options that the Pipeline executor and the Workflow executor share."""

from engine.definitions.field_options import FieldOptions
from engine.definitions.options import DEFINITION, FIELD, RUN_CONFIGURATION, TARGET, options, tag
from engine.runtime.result import Result
from engine.values.field import Field, Layout
from engine.values.types import HopType, Value


@options
class PassedVariable:
    name: str = tag("variable", default="")
    field: str = tag(default="", label="Field to use", offers=FIELD)
    value: str = tag("input", default="", label="Value")


@options
class OutcomeFields:
    """The names of the fields that describe one run. A field without a name is left out."""

    milliseconds: str = tag("execution_time_field", default="", label="Execution time (ms)")
    success: str = tag("execution_result_field", default="", label="Execution result")
    errors: str = tag("execution_errors_field", default="")
    read: str = tag("execution_lines_read_field", default="")
    written: str = tag("execution_lines_written_field", default="")
    input: str = tag("execution_lines_input_field", default="")
    output: str = tag("execution_lines_output_field", default="")
    rejected: str = tag("execution_lines_rejected_field", default="")
    updated: str = tag("execution_lines_updated_field", default="")
    deleted: str = tag("execution_lines_deleted_field", default="")
    files_retrieved: str = tag("execution_files_retrieved_field", default="")
    exit_status: str = tag("execution_exit_status_field", default="")
    log_text: str = tag("execution_log_text_field", default="")
    log_channel: str = tag("execution_log_channelid_field", default="")

    @property
    def fields(self) -> list[Field]:
        return [field for field, _ in self.columns(Result(), 0, "", "")]

    def columns(self, result: Result, milliseconds: int, log_text: str, run_id: str) -> list[tuple[Field, Value]]:
        lines = result.lines
        counts = [
            (self.errors, result.errors),
            (self.read, lines.read),
            (self.written, lines.written),
            (self.input, lines.input),
            (self.output, lines.output),
            (self.rejected, lines.rejected),
            (self.updated, lines.updated),
            (self.deleted, lines.deleted),
            (self.files_retrieved, result.files_retrieved),
        ]
        columns = [
            (Field(self.milliseconds, HopType.INTEGER, 15, 0), milliseconds),
            (Field(self.success, HopType.BOOLEAN), result.success),
            *((Field(name, HopType.INTEGER, 9, 0), count) for name, count in counts),
            (Field(self.exit_status, HopType.INTEGER, 3, 0), result.exit_status),
            (Field(self.log_text), log_text),
            (Field(self.log_channel, length=50, precision=0), run_id),
        ]
        return [(field, value) for field, value in columns if field.name]


@options
class ExecutorOptions:
    filename: str = tag(default="", refers_to=DEFINITION)
    filename_in_field: bool = tag("filenameInField", default=False)
    filename_field: str = tag("filenameField", default="", offers=FIELD, when="filename_in_field")
    run_configuration: str = tag(default="", offers=RUN_CONFIGURATION)
    timeout: str = tag("wait_timeout", default="", label="Maximum wait time")
    group_size: str = tag(default="", label="Number of rows to send")
    group_field: str = tag(default="", label="Field to group rows on", offers=FIELD)
    group_time: str = tag(default="", label="Duration time when collecting rows")
    variables: list[PassedVariable] = tag(
        "parameters/variable_mapping", "parameters/variablemapping", factory=list, label="Parameters"
    )
    inherit_variables: bool = tag("parameters/inherit_all_vars", "inherit_all_vars", default=False)
    outcome_target: str = tag(
        "execution_result_target_transform",
        default="",
        refers_to=TARGET,
        hop="results",
        label="Target for execution results",
    )
    outcome_fields: OutcomeFields = tag(".", factory=OutcomeFields, label="Execution results")
    rows_target: str = tag(
        "result_rows_target_transform", default="", refers_to=TARGET, hop="result rows", label="Target for result rows"
    )
    row_fields: list[FieldOptions] = tag("result_rows_field", factory=list, label="Expected layout for result rows")
    files_target: str = tag(
        "result_files_target_transform",
        default="",
        refers_to=TARGET,
        hop="result files",
        label="Target for result files",
    )
    file_field: str = tag("result_files_file_name_field", default="", label="Result file name field")
    input_target: str = tag(
        "executors_output_transform", default="", refers_to=TARGET, hop="input", label="Target for a copy of the input"
    )

    shown_first = ("filename", "run_configuration", "group_size", "variables", "inherit_variables")

    @property
    def row_layout(self) -> Layout:
        return Layout(Field(each.name, each.type, each.length, each.precision) for each in self.row_fields if each.name)
