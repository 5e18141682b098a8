import sys

from engine.api.plugins import Action, Dialect, RowTransform


class Stranger:
    title = "Stranger"


class Untitled(RowTransform):
    pass


class Undescribed(RowTransform):
    title = "Each row twice"

    def process_row(self, row):
        return [row, row]


class BadRefusals(Undescribed):
    @classmethod
    def refusals(cls, options):
        yield options.forgotten


class BadOptions(RowTransform[Stranger]):
    title = "Bad options"


class LeavesLater(Undescribed):
    @classmethod
    def describe(cls, options, given):
        sys.exit("Too late")

    def open(self):
        sys.exit("Too late")


class LeavingAction(Action):
    title = "Leaves"

    def execute(self, result):
        sys.exit("Too late")


class Unfinished(Dialect):
    driver_module = "sqlite3"
