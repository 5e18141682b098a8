"""Read from and write to databases."""

TYPES = {
    "ColumnExists": "column_exists:ColumnExists",
    "CombinationLookup": "combination_lookup:CombinationLookup",
    "DBJoin": "database_join:DatabaseJoin",
    "DBLookup": "database_lookup:DatabaseLookup",
    "DBProc": "call_procedure:CallProcedure",
    "Delete": "delete:DeleteRows",
    "DimensionLookup": "dimension_lookup:DimensionLookup",
    "DynamicSqlRow": "dynamic_sql_row:DynamicSqlRow",
    "ExecSql": "execute_sql:ExecuteSql",
    "ExecSqlRow": "execute_row_sql:ExecuteRowSql",
    "GetTableNames": "get_table_names:GetTableNames",
    "InsertUpdate": "insert_update:InsertUpdate",
    "PGBulkLoader": "postgresql_bulk_loader:PostgreSQLBulkLoader",
    "SQLFileOutput": "sql_file_output:SqlFileOutput",
    "SynchronizeAfterMerge": "synchronize_after_merge:SynchronizeAfterMerge",
    "TableCompare": "table_compare:TableCompare",
    "TableExists": "table_exists:TableExists",
    "TableInput": "table_input:TableInput",
    "TableOutput": "table_output:TableOutput",
    "Update": "update:UpdateRows",
}
