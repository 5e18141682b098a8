"""What Hop 2.19 needs of a saved step, beyond what its options declare. Each key has the plugin id in lower case."""

_FILE_ROWS = "fields/field/source_filefolder fields/field/wildcard"

# Types share classes of options, and Hop spells some of these differently for each. Here are the paths that Hop reads,
# where it passes over the spelling that we would write otherwise: the option's first, or an older one in the file.
SPELLINGS = {
    ("transform", "advancedxmloutput"): "file/extension",
    ("transform", "enhancedjsonoutput"): """key_fields/key_field/key_field_name key_fields/key_field/key_field_element
        file/name file/extension file/add_date file/add_time file/append file/create_parent_folder
        file/DoNotOpenNewFileInit""",
    ("transform", "formula"): "formulas/formula/formula",
    ("transform", "getxmldata"): "XmlField fields/field/xpath",
    ("transform", "http"): "socketTimeout",
    ("transform", "httppost"): "socketTimeout",
    ("transform", "ifnull"): "valuetypes/valuetype/set_type_empty_string",
    ("transform", "mail"): "contact_person",
    ("transform", "ssh"): "port usePrivateKey passPhrase",
    ("transform", "textfileinput2"): "fields/field/null_string fields/field/if_null_value",
    ("transform", "typeexitexcelwritertransform"): "file/extension",
    ("transform", "workflowexecutor"): "inherit_all_vars parameters/variablemapping",
    ("transform", "yamlinput"): "YamlField",
    ("action", "copy_files"): _FILE_ROWS,
    ("action", "dos_unix_converter"): _FILE_ROWS,
    ("action", "eval_files_metrics"): _FILE_ROWS,
    ("action", "move_files"): _FILE_ROWS,
    ("action", "unzip"): "adddate addtime",
    ("action", "wait_for_sql"): "rows_count_value",
    ("action", "xml_well_formed"): _FILE_ROWS,
    ("action", "zip_file"): "adddate addtime",
}

# The tags of a new step that we do not read, as Hop's own editor sets them.
NEEDED = {
    ("transform", "groupby"): {"directory": "${java.io.tmpdir}", "prefix": "grp"},
    ("transform", "joinrows"): {"directory": "${java.io.tmpdir}", "prefix": "out", "cache_size": "500"},
    ("transform", "pgbulkloader"): {"delimiter": ";", "enclosure": '"'},
    ("transform", "simplemapping"): {"mappings/input/mapping/main_path": "Y", "mappings/output/mapping/main_path": "Y"},
    ("transform", "uniquerowsbyhashset"): {"store_values": "Y"},
}

# The choices that we can run, and that Hop 2.19 lacks for the type. A form does not offer them.
LACKING_CHOICES = {
    ("transform", "memorygroupby"): """PERCENTILE_NEAREST_RANK STD_DEV_SAMPLE CONCAT_STRING_CRLF
        CUM_SUM CUM_AVG MOVING_AVG""",
    ("action", "delete_folders"): "FEW_BAD_FILES",
    ("action", "set_variables"): "GRANDPARENT",
    ("action", "simple_eval"): "RESULT_FILES LOG_TEXT",
}
