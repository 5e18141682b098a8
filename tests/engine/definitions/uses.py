"""A small use of every type, by the names of its options. test_in_real_hop.py makes the files that they name.

A row of a list is a dict, or the values of its first options. A transform gets the fields `id` and `name`, and the
texts under `given`, unless that is None. It has a second input if it names `Other` or sets `other`. `varies` says that
two runs give other bytes, and `through` names the type that calls a file in which this one is.
"""

H = "${PROJECT_HOME}"
TEXT, NEW, XML = f"{H}/in/a.txt", f"{H}/new", f"{H}/in/a.xml"
SOURCE = {"given": None}
DB = {"connection": "db"}
TABLE = DB | {"table": "people"}
KEYED = TABLE | {"keys": [("id", "=", "id")], "commit": "10"}
NAMED = {"values": [("name", "name")]}
CHILD = {"filename": f"{H}/child.hpl", "run_configuration": "local"}
CHILD_WORKFLOW = CHILD | {"filename": f"{H}/child.hwf"}
MAPPING = CHILD | {"filename": f"{H}/mapping.hpl"}
WEB = {"url": "${WEB}", "result": {"body": "body", "status": "status"}}
MAIL = {"server": "127.0.0.1", "port": "${SMTP}", "sender": "a@example.org", "to": "b@example.org", "subject": "Hi"}
SSH = {"host": "127.0.0.1", "port": "${SSH}", "user": "${SSH_USER}", "uses_key": True, "key_file": "${KEY}"}
FILE = {"given": {"file": TEXT}}
COPY = {"given": {"file": TEXT, "to": NEW}, "source_field": "file", "target_field": "to"}
SUM = {"group": ["name"], "aggregates": [("total", "id", "SUM")]}
IS_ONE = {"left": "id", "function_code": "=", "constant": {"type": "INTEGER", "text": "1"}}
BOTH = [("id", "INTEGER"), ("name", "STRING")]
IN_FOLDER = {"selections": [(f"{H}/in", r".*\.xml")]}


def reading(name, wildcard=""):
    return SOURCE | {"files": {"entries": [(f"{H}/in/{name}", wildcard)]}}


def found(path):
    return {"fields": [{"name": "a", "type": "STRING", "path": path}]}


def writing(extension):
    return {"file": {"name": NEW, "extension": extension}}


TRANSFORMS = {
    "ColumnExists": TABLE | {"column_field": "name", "result_field": "found"},
    "CombinationLookup": TABLE | {"keys": [("name", "name")], "technical_key": "id"},
    "DBJoin": DB | {"sql": "SELECT name AS was FROM people WHERE id = ?", "parameters": ["id"]},
    "DBLookup": TABLE | {"keys": [("id", "=", "id")], "values": [("name", "was", "", "STRING")]},
    "DBProc": DB
    | {"procedure": "upper", "arguments": [("name", "IN", "STRING")]}
    | {"result_field": "big", "result_type": "STRING"},
    "Delete": KEYED,
    "DimensionLookup": DB
    | {"table": "dimension", "update": True, "keys": [("id", "id")], "technical_key": "tk"}
    | {
        "fields": [("name", "name", "Insert")],
        "from_column": "since",
        "to_column": "until",
        "version_column": "version",
    }
    | {"min_year": 1900, "max_year": 2199},
    "DynamicSqlRow": DB | {"given": {"sql": "SELECT 'a' AS a"}, "template": "SELECT 'b' AS a", "sql_field": "sql"},
    "ExecSql": DB | SOURCE | {"sql": "DELETE FROM people"},
    "ExecSqlRow": DB | {"given": {"sql": "DELETE FROM people"}, "sql_field": "sql"},
    "GetTableNames": DB | SOURCE | {"schema": "public", "tables": True, "name_field": "table"},
    "InsertUpdate": KEYED | {"values": [("id", "id"), ("name", "name")]},
    "PGBulkLoader": TABLE | {"load_action": "INSERT", "columns": [("id", "id"), ("name", "name")]},
    "SQLFileOutput": TABLE | {"name": NEW, "extension": "sql"},
    "SynchronizeAfterMerge": KEYED | NAMED | {"given": {"do": "u"}, "operation_field": "do", "order_update": "u"},
    "TableCompare": {"given": {"s": "public", "t": "people", "k": "id", "x": "name", "d": "", "r": "", "c": ""}}
    | {f"{side}_connection": "db" for side in ("reference", "compare")}
    | {f"{side}_schema_field": "s" for side in ("reference", "compare")}
    | {f"{side}_table_field": "t" for side in ("reference", "compare")}
    | {"key_fields_field": "k", "exclude_fields_field": "x", "key_description_field": "d"}
    | {"value_reference_field": "r", "value_compare_field": "c", "nr_errors_field": "errors"}
    | {f"nr_records_{side}_field": side for side in ("reference", "compare")}
    | {f"nr_errors_{side}_join_field": side for side in ("left", "inner", "right")},
    "TableExists": DB | {"table_field": "name", "result_field": "found"},
    "TableInput": DB | SOURCE | {"sql": "SELECT * FROM people"},
    "TableOutput": TABLE,
    "Update": KEYED | NAMED | {"ignore_missing": True},
    "Formula": {"fields": [("big", "UPPER([name])", "STRING")]},
    "Janino": {"fields": [("big", "name.toUpperCase()", "STRING")]},
    "JavaFilter": {"condition": 'name.equals("a")'},
    "ScriptValueMod": {"scripts": [("EACH_ROW", "Main", "var b = name + 1;")], "fields": [("b", "b", "STRING")]},
    "CubeInput": SOURCE | {"file": f"{H}/in/a.cube"},
    "CubeOutput": {"file": NEW, "varies": True},
    "ExecProcess": {"given": {"command": "echo hi"}, "command_field": "command", "output_field": "said"},
    "Html2Text": {"given": {"html": "<b>a</b>"}, "html_field": "html"},
    "Http": WEB,
    "HttpPost": WEB | {"entity_field": "name"},
    "Mail": MAIL | {"given": MAIL} | {name: name for name in MAIL},
    "Rest": WEB | {"method": "GET"},
    "SFTPPut": {"given": {"file": TEXT, "to": H}, "connection": "site", "source_field": "file", "folder_field": "to"},
    "SSH": SSH | SOURCE | {"command": "echo hi"},
    "WebServiceAvailable": {"given": {"url": "${WEB}"}, "url_field": "url", "result_field": "up"},
    "Calculator": {"calculations": [("twice", "ADD", "id", "id", "", "INTEGER")]},
    "CheckSum": {"fields": ["name"], "result_field": "sum", "algorithm": "MD5", "form": "HEXADECIMAL"},
    "Coalesce": {"fields": [("first", "STRING", False, "name")]},
    "Constant": {"fields": [{"name": "a", "type": "STRING", "value": "b"}]},
    "CreditCardValidator": {"given": {"card": "4111111111111111"}, "number_field": "card", "result_field": "valid"},
    "FieldsChangeSequence": {"watched": ["name"], "result_field": "n", "start": "1", "increment": "1"},
    "IfNull": {"given": {"blank": ""}, "by_field": True, "fields": [("blank", "a")]},
    "NullIf": {"fields": [("name", "a")]},
    "NumberRange": {"input_field": "id", "output_field": "range", "fallback": "other", "ranges": [("0", "2", "low")]},
    "RepeatFields": {"fields": [("UNLESS_NULL", "name", "again")]},
    "SchemaMapping": {"schema": "schema", "mappings": [("name", "label")]},
    "SelectValues": {"selections": ["name", "id"], "changes": [{"name": "id", "rename": "n", "type": "STRING"}]},
    "SetValueConstant": {"fields": [("name", "c")]},
    "SetValueField": {"given": {"b": "c"}, "assignments": [("name", "b")]},
    "TransformMetaStructure": {"position_field": "at", "name_field": "name"}
    | {f"with_{each}": False for each in ("comments", "type", "length", "precision", "mask", "origin", "row_count")},
    "Validator": {"validations": [{"field": "name", "max_length": "5"}]},
    "ValueMapper": {"source_field": "name", "target_field": "mapped", "mappings": [("a", "b")]},
    "BinaryFileOutput": {"given": {"to": NEW}, "content_field": "name", "name_field": "to", "overwrite": True},
    "ChangeFileEncoding": COPY | {"source_encoding": "UTF-8", "target_encoding": "UTF-16BE"},
    "FileExists": FILE | {"name_field": "file", "result_field": "found"},
    "FileLocked": FILE | {"name_field": "file", "result_field": "locked"},
    "FileMetadataPlugin": SOURCE | {"filename": TEXT, "delimiters": [","], "enclosures": ['"'], "varies": True},
    "FilesFromResult": SOURCE,
    "FilesToResult": FILE | {"filename_field": "file"},
    "GetFileNames": reading("", r".*\.txt") | {"varies": True},
    "GetFilesRowsCount": reading("a.txt") | {"rows_field": "rows", "row_end": "LF"},
    "GetSubFolders": SOURCE | {"folders": {"entries": [f"{H}/in"]}, "varies": True},
    "LoadFileInput": reading("a.txt") | {"fields": [("content", "STRING")]},
    "ProcessFiles": COPY | {"operation": "COPY", "overwrite": True},
    "ZipFile": COPY | {"varies": True},
    "Abort": {"threshold": "5"},
    "BlockingTransform": {"pass_all_rows": True},
    "BlockUntilTransformsFinish": {"transforms": ["Rows"]},
    "Delay": {"timeout": "1", "unit": "milliseconds"},
    "DetectEmptyStream": {},
    "DetectLastRow": {"field": "last"},
    "Dummy": {},
    "GetVariable": {"fields": [{"name": "home", "type": "STRING", "variable": H}]},
    "Sequence": {"field": "n", "use_counter": True},
    "SetVariable": SOURCE | {"assignments": [("name", "NAME", "CURRENT_WORKFLOW")]},
    "WriteToLog": {"message": "Hi", "fields": ["name"]},
    "DataGrid": SOURCE | {"fields": BOTH, "lines": [[["1", "a"]]]},
    "Fake": {"locale": "en", "varies": True}
    | {"fields": [("a", "name", "firstName"), ("b", "number", "randomDouble", ["1", "2", "3"])]},
    "RandomValue": {"fields": [("a", "UUID")], "varies": True},
    "RowGenerator": SOURCE | {"fields": [{"name": "a", "type": "STRING", "value": "b"}]},
    "SystemInfo": {"fields": [("copy", "copy of transform")]},
    "AnalyticQuery": {"fields": [("before", "name", "LAG", 1)]},
    "GroupBy": SUM,
    "MemoryGroupBy": SUM | {"group": []},
    "SortRows": {"keys": [("name", False)]},
    "Unique": {"fields": ["name"]},
    "UniqueRowsByHashSet": {"fields": ["name"]},
    "Append": {"head": "Rows", "tail": "Other"},
    "FuzzyMatch": {"algorithm": "LEVENSHTEIN", "source": "Other", "lookup_field": "name", "main_field": "name"}
    | {"match_field": "match", "closest": True, "minimum": "0", "maximum": "1"},
    "JoinRows": {"main": "Rows", "other": True},
    "MergeJoin": {"left": "Rows", "right": "Other", "left_keys": ["id"], "right_keys": ["id"]},
    "MergeRows": {"reference": "Rows", "compare": "Other", "keys": ["id"], "values": ["name"], "flag_field": "flag"},
    "MultiwayMergeJoin": {"sources": ["Rows", "Other"], "keys": ["id", "id"]},
    "SortedMerge": {"keys": ["id"], "other": True},
    "SortedSchemaMerge": {"keys": ["id"], "other": True},
    "StreamLookup": {"source": "Other", "keys": [("id", "id")], "values": [("name", "was", "", "STRING")]},
    "StreamSchema": {"sources": ["Rows", "Other"], "varies": True},
    "EnhancedJsonOutput": {"operation": "VALUE", "fields": [("name", "name")]},
    "JsonInput": reading("a.json") | found("$.*.a") | {"allow_no_files": True},
    "JsonNormalizeInput": reading("a.json") | found("a") | {"record_path": "$.*", "allow_no_files": True},
    "JsonOutput": writing("json") | {"operation": "FILE", "fields": [("name", "name")]},
    "YamlInput": reading("a.yaml") | found("a"),
    "Injector": {"fields": BOTH},
    "MappingInput": MAPPING | {"through": "SimpleMapping"},
    "MappingOutput": MAPPING | {"through": "SimpleMapping"},
    "MetaInject": CHILD | SOURCE | {"mappings": [("Write", "SEPARATOR", "", "|")]},
    "MultiMapping": MAPPING | {"inputs": [{"main": True}], "outputs": [{"main": True}]},
    "PipelineDataProbe": SOURCE,
    "PipelineExecutor": CHILD | {"group_size": "1"},
    "PipelineLogging": SOURCE,
    "RowsFromResult": SOURCE | {"fields": BOTH},
    "RowsToResult": {},
    "SimpleMapping": MAPPING,
    "WorkflowExecutor": CHILD_WORKFLOW | {"group_size": "1"},
    "WorkflowLogging": SOURCE,
    "ParquetFileInput": {"given": {"file": f"{H}/in/a.parquet"}, "filename_field": "file"}
    | {"fields": [{"name": "a", "type": "STRING", "source": "a"}]},
    "ParquetFileOutput": {"base_name": NEW, "extension": "parquet", "fields": [("name", "name")], "varies": True},
    "CloneRow": {"count": "1"},
    "ClosureGenerator": {"given": {"parent": 0}, "parent": "parent", "child": "id", "distance": "distance"},
    "Denormaliser": {"key_field": "name", "targets": [{"source": "id", "key": "a", "name": "a", "type": "INTEGER"}]},
    "Flattener": {"field_name": "name", "targets": ["a", "b"]},
    "Normaliser": {"label_field": "label", "fields": [("name", "a", "value")]},
    "FilterRows": {"condition": IS_ONE},
    "ReservoirSampling": {},
    "SampleRows": {"ranges": "2"},
    "SwitchCase": {"field": "name", "type": "STRING", "cases": [("a", "Out")]},
    "ExcelInput": reading("a.xlsx") | {"sheets": ["Sheet"], "fields": [("a", "STRING")]},
    "TypeExitExcelWriterTransform": writing("xlsx") | {"fields": ["name"], "varies": True},
    "DataSetInput": SOURCE | {"data_set": "set"},
    "DataSetOutput": {"data_set": "new", "folder": H, "filename": "new.csv"},
    "ExecuteTests": SOURCE | {"type_to_execute": "UNIT_TEST", "varies": True},
    "ConcatFields": {"parts": ["id", "name"], "separator": "-", "target": "both"},
    "FieldSplitter": {"given": {"list": "a,b"}, "source": "list", "delimiter": ",", "parts": [("a", "STRING")]},
    "RegexEval": {"pattern": "a", "source": "name", "result_field": "matches"},
    "ReplaceString": {"replacements": [("name", "new", "a", "b")]},
    "SplitFieldToRows3": {"given": {"list": "a,b"}, "source": "list", "delimiter": ",", "target": "item"},
    "StringCut": {"cuts": [("name", "cut", "0", "1")]},
    "StringOperations": {"operations": [{"source": "name", "case": "UPPER"}]},
    "TokenReplacementPlugin": {"tokens": [("name", "n")], "token_start_string": "<", "token_end_string": ">"}
    | {"input_type": "TEXT", "input_text": "<n>!", "output_type": "FIELD", "output_field_name": "text"},
    "CSVInput": SOURCE | {"filename": TEXT, "header": True, "fields": BOTH},
    "PropertyInput": reading("a.properties") | {"fields": [("key", "STRING")]},
    "PropertyOutput": writing("properties") | {"key_field": "name", "value_field": "name", "varies": True},
    "TextFileInput2": reading("a.txt") | {"separator": ",", "filters": [("id", -1)], "fields": BOTH},
    "TextFileOutput": writing("txt"),
    "AddXML": {"fields": [("name", "STRING")]},
    "AdvancedXMLOutput": writing("xml")
    | {"operation": "FILE"}
    | {"tree": {"root": {"name": "rows", "children": [{"name": "row", "field": "name", "loop": True}]}}},
    "getXMLData": reading("a.xml") | found(".") | {"loop_path": "/a"},
    "XMLInputStream": SOURCE | {"filename": XML, "columns": {"xmlDataNameField": "xml_data_name"}},
    "XMLJoin": {"given": {"xml": "<a/>"}, "target": "Given", "target_field": "xml", "source": "Other"}
    | {"source_field": "name", "path": "//a", "value_field": "joined"},
    "XMLOutput": writing("xml") | {"fields": [("name", "STRING")]},
    "XSDValidator": {"given": {"xml": "<a>b</a>"}, "xml_field": "xml", "schema_file": f"{H}/in/a.xsd"},
    "XSLT": {"given": {"xml": "<a>b</a>"}, "xml_field": "xml", "stylesheet": f"{H}/in/a.xsl"},
}


def named(name, **options):
    return {"given": {"file": f"{H}/in/{name}"}, **options}


_DOCUMENT = {"from_field": True, "source_field": "file", "names_file": True}
_ACCEPTED = {"accept_filenames": True, "accept_field": "file", "accept_transform_name": "Given"}
FROM_A_FIELD = {
    "CSVInput": named("a.txt", filename_field="file", header=True, fields=BOTH),
    "ExcelInput": named("a.xlsx", sheets=["Sheet"], fields=[("a", "STRING")], **_ACCEPTED),
    "GetFileNames": named("a.txt", from_field=True, name_field="file", varies=True),
    "GetFilesRowsCount": named("a.txt", from_field=True, name_field="file", rows_field="rows", row_end="LF"),
    "GetSubFolders": named("", from_field=True, foldername_field="file", varies=True),
    "getXMLData": named("a.xml", loop_path="/a", **found("."), **_DOCUMENT),
    "JsonInput": named("a.json", **found("$.*.a"), **_DOCUMENT),
    "LoadFileInput": named("a.json", from_field=True, name_field="file", fields=[("content", "STRING")]),
    "PropertyInput": named("a.properties", from_field=True, name_field="file", fields=[("key", "STRING")]),
    "TextFileInput2": named("a.txt", separator=",", header=True, nr_headerlines=1, fields=BOTH, **_ACCEPTED),
    "YamlInput": named("a.yaml", **found("a"), **_DOCUMENT),
}

ACTIONS = {
    "ABORT": {"message": "Enough", "fails": True},
    "DELAY": {"timeout": "0"},
    "DUMMY": {},
    "JOIN": {},
    "SET_PASSWORD_ENCODER": {"encoder": "Hop"},
    "SET_VARIABLES": {"assignments": [("A", "b", "CURRENT")]},
    "SIMPLE_EVAL": {"source": "VARIABLE", "variable": H, "text_test": "contains", "value": "/"},
    "SPECIAL": {},
    "SUCCESS": {},
    "WRITE_TO_LOG": {"message": "Hi"},
    "CHECK_DB_CONNECTIONS": {"connections": ["db"]},
    "COLUMNS_EXIST": TABLE | {"columns": ["id"]},
    "EVAL_TABLE_CONTENT": TABLE | {"condition": "EQUAL", "limit": "1"},
    "SQL": DB | {"sql": "DELETE FROM people"},
    "TABLE_EXISTS": TABLE,
    "TRUNCATE_TABLES": DB | {"tables": ["people"]},
    "WAIT_FOR_SQL": TABLE | {"condition": "EQUAL", "limit": "1", "timeout": "1", "interval": "1"},
    "EVAL": {"script": "true"},
    "HTTP": {"url": "${WEB}", "target": NEW},
    "MAIL": MAIL,
    "PING": {"hostname": "127.0.0.1", "kind": "SYSTEM"},
    "SFTP": SSH | {"remote_folder": f"{H}/in", "wildcard": r".*\.xml", "target_folder": H},
    "SFTPPUT": SSH | {"local_folder": f"{H}/in", "wildcard": r".*\.txt", "remote_folder": H},
    "SHELL": {"has_own_script": True, "script": "echo hi > new", "work_directory": H},
    "TELNET": {"hostname": "127.0.0.1", "port": "${SMTP}"},
    "WEBSERVICE_AVAILABLE": {"url": "${WEB}"},
    "ADD_RESULT_FILENAMES": IN_FOLDER,
    "CHECK_FILES_LOCKED": {"selections": [TEXT]},
    "COPY_FILES": {"transfers": [(TEXT, "", H)]},
    "COPY_MOVE_RESULT_FILENAMES": {"folder": H},
    "CREATE_FILE": {"filename": NEW},
    "CREATE_FOLDER": {"folder": NEW},
    "DELETE_FILE": {"filename": TEXT},
    "DELETE_FILES": IN_FOLDER,
    "DELETE_FOLDERS": {"selections": [f"{H}/in"]},
    "DELETE_RESULT_FILENAMES": {},
    "DOS_UNIX_CONVERTER": {"conversions": [(TEXT, "", "unixtodos")]},
    "EVAL_FILES_METRICS": {"listed": [TEXT], "value": "1"},
    "FILES_EXIST": {"expected": [TEXT]},
    "FILE_COMPARE": {"first": TEXT, "second": TEXT},
    "FILE_EXISTS": {"filename": TEXT},
    "FOLDERS_COMPARE": {"first": f"{H}/in", "second": f"{H}/in"},
    "FOLDER_IS_EMPTY": {"folder": f"{H}/in/empty"},
    "MOVE_FILES": {"transfers": [(TEXT, "", H)]},
    "UNZIP": {"source": f"{H}/in/a.zip", "folder": H},
    "WAIT_FOR_FILE": {"filename": TEXT, "timeout": "1", "interval": "1"},
    "WRITE_TO_FILE": {"filename": NEW, "content": "é"},
    "ZIP_FILE": {"source": TEXT, "archive": f"{NEW}.zip", "varies": True},
    "EndRepeat": CHILD | {"filename": f"{H}/ending.hwf", "through": "Repeat"},
    "PIPELINE": CHILD,
    "Repeat": CHILD_WORKFLOW | {"filename": f"{H}/ending.hwf"},
    "WORKFLOW": CHILD_WORKFLOW,
    "RunPipelineTests": {"tests": ["test"]},
    "DTD_VALIDATOR": {"document": XML, "dtd": f"{H}/in/a.dtd"},
    "XML_WELL_FORMED": IN_FOLDER,
    "XSD_VALIDATOR": {"document": XML, "schema": f"{H}/in/a.xsd"},
    "XSLT": {"document": XML, "stylesheet": f"{H}/in/a.xsl", "output": NEW},
}
