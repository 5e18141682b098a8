"""What Evaluate rows number in a table and Wait for SQL have in common: counting rows, and judging the count."""

import operator
from dataclasses import replace
from enum import Enum
from typing import TypeVar

from engine.actions.database.table_exists import TableOptions
from engine.connectors.databases.describing import Database
from engine.connectors.databases.session import Session
from engine.connectors.databases.statements import Statement
from engine.definitions.options import options, tag
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result
from engine.values.batch import Batch


class CountCondition(Enum):
    EQUAL = "rows_count_equal"
    DIFFERENT = "rows_count_different"
    SMALLER = "rows_count_smaller"
    SMALLER_OR_EQUAL = "rows_count_smaller_equal"
    GREATER = "rows_count_greater"
    GREATER_OR_EQUAL = "rows_count_greater_equal"


_TESTS = dict(
    zip(CountCondition, (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge), strict=True)
)


@options
class RowCountOptions(TableOptions):
    condition: CountCondition = tag(
        "success_condition", default=CountCondition.GREATER, label="Success when rows count"
    )
    limit: str = tag("limit", "rows_count_value", default="")
    use_sql: bool = tag("is_custom_sql", default=False, label="Custom SQL")
    sql: str = tag("custom_sql", default="", label="SQL script", language="sql", when="use_sql")
    replace_variables: bool = tag("is_usevars", default=False, label="Use variable substitution", when="use_sql")
    add_rows: bool = tag("add_rows_result", default=False, label="Add rows to result")
    clear_rows: bool = tag("clear_result_rows", default=False, label="Clear list of result rows")


OptionsT = TypeVar("OptionsT", bound=RowCountOptions)


class RowCounter(Action[OptionsT]):
    only_asks = True

    @classmethod
    def describe(cls, options: OptionsT, given: Given) -> Description:
        database = Database(given, options.connection)
        if not options.use_sql:
            return Description(reads=[database.table(options.schema, options.table)])
        if not options.add_rows:
            return database.script(options.sql, resolves=options.replace_variables, single=True)
        query = database.query(options.sql, resolves=options.replace_variables)
        # Rows with other fields may be in the result already.
        return query if options.clear_rows else replace(query, output=given.presumed(query.output))

    def clear_rows_if_asked(self, result: Result) -> None:
        if self.options.use_sql and self.options.clear_rows:
            result.rows.clear()

    def count(self, session: Session) -> tuple[int, list[Batch]]:
        """Also returns the rows, if they are to be added to the result."""
        declared = self.options
        if not declared.use_sql:
            table = session.dialect.table(self.resolve(declared.schema), self.resolve(declared.table))
            return int(Statement(session, f"SELECT count(*) FROM {table}").fetch()[0][0]), []
        sql = session.dialect.text.one_query(self.resolve(declared.sql) if declared.replace_variables else declared.sql)
        batches = Statement(session, sql).read()
        if not declared.add_rows:
            return sum(map(len, batches)), []
        rows = [batch for batch in batches if len(batch)]
        return sum(map(len, rows)), rows

    def is_satisfied_by(self, count: int) -> bool:
        return bool(_TESTS[self.options.condition](count, self.number(self.options.limit, "The row count", blank=0)))
