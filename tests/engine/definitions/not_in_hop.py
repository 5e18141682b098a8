"""The options that Hop 2.19 lacks or does not keep.

They come from an earlier or a later Hop, or with a class that the type shares with others.
"""

NOT_IN_HOP = {
    "transform": {
        "AddXML": "trim",
        "AdvancedXMLOutput": "omit_nulls trim with_partition",
        "Constant": "trim",
        "DataGrid": "trim",
        "DimensionLookup": "update use_autoinc",
        "EnhancedJsonOutput": "date_time_format is_json merged omit_null with_copy with_own_format with_partition",
        "ExcelInput": "path",
        "FieldSplitter": "keep_split_field",
        "FileLocked": "include_kind kind_field",
        "FuzzyMatch": "mode most_matches",
        "GetSubFolders": "exclusion subfolders wildcard",
        "Injector": "currency decimal format group trim",
        "LoadFileInput": "size",
        "MappingInput": "currency decimal format group trim",
        "MultiwayMergeJoin": "keys",
        "ParquetFileInput": "currency decimal group trim",
        "PipelineExecutor": "currency decimal format group timeout trim",
        "PropertyOutput": "date_time_format with_own_format",
        "RowGenerator": "trim",
        "RowsFromResult": "currency decimal format group trim",
        "SSH": "compression known_hosts proxy_type strict_host_key_checking timeout_milliseconds",
        "SimpleMapping": "field",
        "TableInput": "fields specify_fields use_named_parameters validate_specified_fields",
        "TypeExitExcelWriterTransform": "with_partition",
        "UniqueRowsByHashSet": "case_insensitive",
        "WorkflowExecutor": "currency decimal format group input_target timeout trim",
        "XMLOutput": "skip_if_empty trim with_partition",
        "YamlInput": """exclusion extension folder hidden modified names_url remove_source
            repeat root_uri short_name size uri""",
        "getXMLData": "remove_source",
    },
    "action": {
        "ABORT": "always_log_rows",
        "DELETE_FOLDERS": "subfolders wildcard",
        "HTTP": "reply_variable",
        "PIPELINE": "timeout",
        "Repeat": "pass_all_parameters",
        "SFTP": "known_hosts strict_host_key_checking timeout_milliseconds timeout_seconds",
        "SFTPPUT": "known_hosts remove strict_host_key_checking timeout_milliseconds timeout_seconds",
        "SHELL": "numbered_arguments",
        "UNZIP": "before_extension",
        "WORKFLOW": "timeout",
        "XSLT": "add_to_result names_from_rows parameters properties",
        "ZIP_FILE": "before_extension",
    },
}
