"""What Hop 2.19 needs of a saved step, beyond what the step's options declare. Plugin ids are in lower case."""

_FILE_ROWS = "fields/field/source_filefolder fields/field/wildcard"

# Types share classes of options, and Hop spells some of these differently for each. Here are the paths to write where
# an option's first spelling is not the one that Hop reads.
SPELLINGS = {
    "copy_files": _FILE_ROWS,
    "dos_unix_converter": _FILE_ROWS,
    "enhancedjsonoutput": """key_fields/key_field/key_field_name key_fields/key_field/key_field_element file/name
        file/extension file/add_date file/add_time file/append file/create_parent_folder file/DoNotOpenNewFileInit""",
    "eval_files_metrics": _FILE_ROWS,
    "formula": "formulas/formula/formula",
    "getxmldata": "XmlField fields/field/xpath",
    "http": "socketTimeout",
    "httppost": "socketTimeout",
    "ifnull": "valuetypes/valuetype/set_type_empty_string",
    "mail": "contact_person",
    "move_files": _FILE_ROWS,
    "pipelineexecutor": "inherit_all_vars",
    "reservoirsampling": "sample_size seed",
    "ssh": "port usePrivateKey passPhrase",
    "textfileinput2": "file_type compression",
    "unzip": "adddate addtime",
    "wait_for_sql": "rows_count_value",
    "workflowexecutor": "inherit_all_vars parameters/variablemapping",
    "xml_well_formed": _FILE_ROWS,
    "yamlinput": "YamlField",
    "zip_file": "adddate addtime",
    **dict.fromkeys(
        ("advancedxmloutput", "propertyoutput", "textfileoutput", "typeexitexcelwritertransform", "xmloutput"),
        "file/extension",
    ),
}

# The tags of a new step that we do not read, and without which Hop fails or gives other rows.
NEEDED = {
    "groupby": {"directory": "${java.io.tmpdir}", "prefix": "grp"},
    "joinrows": {"directory": "${java.io.tmpdir}", "prefix": "out", "cache_size": "500"},
    "pgbulkloader": {"delimiter": ";", "enclosure": '"'},
    "simplemapping": {"mappings/input/mapping/main_path": "Y", "mappings/output/mapping/main_path": "Y"},
    "uniquerowsbyhashset": {"store_values": "Y"},
}
