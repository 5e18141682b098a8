import math
import time

from engine.actions.database.row_count import RowCounter, RowCountOptions
from engine.connectors.databases.access import connect
from engine.connectors.databases.errors import ConnectionFailed, StatementFailed
from engine.definitions.options import options, tag
from engine.errors import HopError
from engine.runtime.result import Result

_DEFAULT_INTERVAL = 60


@options
class WaitForSqlOptions(RowCountOptions):
    timeout: str = tag("maximum_timeout", default="", label="Maximum timeout")
    interval: str = tag("check_cycle_time", default="", label="Check cycle time")
    success_on_timeout: bool = False


class WaitForSql(RowCounter[WaitForSqlOptions]):
    title = "Wait for SQL"
    category = "Utility"

    def execute(self, result: Result) -> bool:
        timeout = self.number(self.options.timeout, "The timeout", blank=0)
        interval = self.number(self.options.interval, "The check cycle time", blank=0)
        deadline = time.monotonic() + timeout if timeout > 0 else math.inf
        self.clear_rows_if_asked(result)
        # A database that is out of reach from the start is a failure. Later, it is waited for.
        connect(self, self.options.connection).close()
        while not self._check(result):
            left = deadline - time.monotonic()
            if left <= 0:
                if self.options.success_on_timeout:
                    return True
                raise HopError(f"The rows did not come within {timeout} seconds")
            self.sleep(min(interval if interval > 0 else _DEFAULT_INTERVAL, left))
        return True

    def _check(self, result: Result) -> bool:
        try:
            with connect(self, self.options.connection) as session, session.surviving_errors():
                count, rows = self.count(session)
        except (StatementFailed, ConnectionFailed) as error:
            self.log.error(str(error))
            return False
        if satisfied := self.is_satisfied_by(count):
            result.rows += rows
        return satisfied
