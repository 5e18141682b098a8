"""Compute fields with a script, a formula or an expression."""

TYPES = {
    "ScriptValueMod": "script_values:ScriptValues",
}
