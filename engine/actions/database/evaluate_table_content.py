from engine.actions.database.row_count import RowCounter, RowCountOptions
from engine.connectors.databases.access import connect
from engine.runtime.result import Result


class EvaluateTableContent(RowCounter[RowCountOptions]):
    title = "Evaluate rows number in a table"
    category = "Conditions"

    def execute(self, result: Result) -> bool:
        with connect(self, self.options.connection) as session:
            self.clear_rows_if_asked(result)
            result.lines.read, rows = self.count(session)
        result.rows += rows
        return self.is_satisfied_by(result.lines.read)
