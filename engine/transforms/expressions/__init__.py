"""Compute fields with a script, a formula or an expression."""

TYPES = {
    "Formula": "formula:Formula",
    "Janino": "java_expression:JavaExpressions",
    "JavaFilter": "java_filter:JavaFilter",
    "ScriptValueMod": "script_values:ScriptValues",
}
