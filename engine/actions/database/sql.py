from engine.connectors.databases.access import connect
from engine.connectors.databases.describing import Database
from engine.connectors.databases.scripts import Script, read_script
from engine.connectors.databases.settings import ConnectionOptions
from engine.definitions.options import ENCODING, PATH, options, tag
from engine.runtime.action import Action
from engine.runtime.description import Description, Given
from engine.runtime.result import Result


@options
class SqlOptions(ConnectionOptions):
    sql: str = tag(default="", label="SQL script", language="sql", when="not from_file")
    replace_variables: bool = tag("useVariableSubstitution", default=False, label="Use variable substitution")
    from_file: bool = tag("sqlfromfile", default=False, label="SQL from file")
    file: str = tag("sqlfilename", default="", refers_to=PATH, label="SQL filename", when="from_file")
    encoding: str = tag("sqlfilename_encoding", default="", when="from_file", offers=ENCODING)
    single_statement: bool = tag("sendOneStatement", default=False)

    shown_first = ("connection", "from_file", "file", "encoding", "sql", "replace_variables", "single_statement")


class Sql(Action[SqlOptions]):
    title = "SQL"
    category = "Scripting"

    @classmethod
    def describe(cls, options: SqlOptions, given: Given) -> Description:
        database = Database(given, options.connection)
        sql = database.sql_in(options.file, options.encoding) if options.from_file else options.sql
        return database.script(sql, resolves=options.replace_variables, single=options.single_statement)

    def execute(self, result: Result) -> bool:
        declared = self.options
        sql = declared.sql
        if declared.from_file:
            sql = read_script(self.locate(declared.file), self.resolve(declared.encoding))
        if declared.replace_variables:
            sql = self.resolve(sql)
        with connect(self, declared.connection) as session:
            Script(session, sql, single=declared.single_statement).run()
        return True
