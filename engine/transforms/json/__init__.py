"""Read and write JSON and YAML."""

TYPES = {
    "EnhancedJsonOutput": "enhanced_json_output:EnhancedJsonOutput",
    "JsonInput": "json_input:JsonInput",
    "JsonNormalizeInput": "json_normalize_input:JsonNormalizeInput",
    "JsonOutput": "json_output:JsonOutput",
    "YamlInput": "yaml_input:YamlInput",
}
