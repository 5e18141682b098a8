"""Run SQL, and ask databases about their tables."""

TYPES = {
    "CHECK_DB_CONNECTIONS": "check_connections:CheckConnections",
    "COLUMNS_EXIST": "columns_exist:ColumnsExist",
    "EVAL_TABLE_CONTENT": "evaluate_table_content:EvaluateTableContent",
    "SQL": "sql:Sql",
    "TABLE_EXISTS": "table_exists:TableExists",
    "TRUNCATE_TABLES": "truncate_tables:TruncateTables",
    "WAIT_FOR_SQL": "wait_for_sql:WaitForSql",
}
