"""The tags that Hop saves and that we do not read, since they cannot change a result.

Under each reason: a plugin id, and the paths of its tags. A path also covers the tags below it.
"""

EVERY_TYPE = "*"

HARMLESS = {
    "Only Hop's editor uses it": {
        EVERY_TYPE: "GUI attributes attributes_hac",
        "DBJoin": "parameter/field/type",
        "DimensionLookup": "fields/field/type",
        "MetaInject": "mappings/mapping/target_detail source_output_fields",
        "MultiMapping": "mappings/input/mapping/description mappings/output/mapping/description",
        "SortedSchemaMerge": "inputs",
        "SQLFileOutput": "file/haspartno",
        "Validator": "validator_field/validation_name",
    },
    "It tunes Java's speed, memory or temporary files": {
        "BlockingTransform": "cache_size compress prefix",
        "CSVInput": "buffer_size",
        "Delete": "use_batch",
        "DimensionLookup": "ignore_zero_length_validity",
        "GroupBy": "directory prefix",
        "Html2Text": "parallelism",
        "Janino": "java_target_version",
        "JoinRows": "cache_size directory prefix",
        "Repeat": "logfile_update_interval",
        "ScriptValueMod": "optimizationLevel",
        "SortRows": "compress compress_variables free_memory sort_prefix",
        "StreamLookup": "integer_pair",
        "SynchronizeAfterMerge": "use_batch",
        "UniqueRowsByHashSet": "store_values",
        "Update": "use_batch",
    },
    "It chooses how the same values are held or sent": {
        "ParquetFileOutput": "data_page_size dictionary_page_size row_group_size version",
        "PGBulkLoader": "delimiter enclosure",
        "SelectValues": "fields/meta/storage_type",
    },
    "The data or another option tells us the same": {
        "DataGrid": "data/line/injectionDatalines data/line/splitter",
        "ExcelInput": "spreadsheet_type",
        "Fake": "fields/field/arguments/argument/type",
        "getXMLData": "namespaceaware",
        "JsonInput": "files/file/type_filter",
        "JsonNormalizeInput": "files/file/type_filter",
        "PIPELINE": "params_from_previous",
        "TextFileInput2": "files/file/type_filter",
        "XSLT": "xslfactory",
    },
    "It is read whenever it counts": {
        "XMLInputStream": """filenameField rowNumberField dataTypeNumericField dataTypeDescriptionField
            xmlLocationLineField xmlLocationColumnField xmlElementIDField xmlParentElementIDField xmlElementLevelField
            xmlPathField xmlParentPathField xmlDataNameField xmlDataValueField""",
    },
    "Hop saves it, and never acts on it": {
        "CombinationLookup": "fields/return/use_autoinc",
        "ConcatFields": """fields/field/type fields/field/format fields/field/length fields/field/precision
            fields/field/currency fields/field/decimal fields/field/group""",
        "COPY_MOVE_RESULT_FILENAMES": "foldername",
        "Denormaliser": """fields/field/target_currency_symbol fields/field/target_decimal_symbol
            fields/field/target_grouping_symbol fields/field/target_null_string""",
        "DimensionLookup": "useBatch",
        "ExcelInput": "bad_line_files_destination_directory bad_line_files_extension encoding",
        "GroupBy": "field_ignore fields/field/orderfield ignore_aggregate",
        "Http": "closeIdleConnectionsTime",
        "HttpPost": "closeIdleConnectionsTime",
        "Mail": "include_files",
        "PGBulkLoader": "stop_on_error",
        "PipelineDataProbe": "log_transforms",
        "SimpleMapping": """mappings/input/mapping/description mappings/input/mapping/main_path
            mappings/input/mapping/input_transform mappings/input/mapping/output_transform
            mappings/output/mapping/description mappings/output/mapping/main_path
            mappings/output/mapping/input_transform mappings/output/mapping/output_transform
            mappings/output/mapping/rename_on_output""",
        "SortRows": "fields/field/presorted",
        "StreamLookup": "input_sorted",
        "TableCompare": "subject_field_name",
        "TextFileInput": "bad_line_files_destination_directory bad_line_files_extension",
        "TextFileInput2": "bad_line_files_destination_directory bad_line_files_extension fields/field/ignore",
        "TypeExitExcelWriterTransform": "fields/field/type file/protected_by",
        "YamlInput": "encoding validating",
    },
    "An earlier Hop saved it, and today's does not read it": {
        EVERY_TYPE: "draw nr",
        "ConcatFields": "enclosure_fix_disabled enclosure_forced encoding",
        "COPY_FILES": "fields/field/destination_configuration_name fields/field/source_configuration_name",
        "DELETE_RESULT_FILENAMES": "foldername",
        "FILES_EXIST": "filename",
        "JsonOutput": "compatibility_mode",
        "PING": "nbrpaquets",
        "PIPELINE": "follow_abort_remote specification_method",
        "Rest": "preemptive",
        "SortRows": "compress_variable prefix",
        "SPECIAL": "start",
        "TextFileOutput": "file/servlet_output",
        "WORKFLOW": "follow_abort_remote pass_export specification_method",
        "XSLT": "xsltfactory",
    },
}
