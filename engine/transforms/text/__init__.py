"""Change, split and join text."""

TYPES = {
    "ConcatFields": "concat_fields:ConcatFields",
    "FieldSplitter": "field_splitter:FieldSplitter",
    "RegexEval": "regex_eval:RegexEval",
    "ReplaceString": "replace_string:ReplaceString",
    "SplitFieldToRows3": "split_field_to_rows:SplitFieldToRows",
    "StringCut": "string_cut:StringCut",
    "StringOperations": "string_operations:StringOperations",
    "TokenReplacementPlugin": "token_replacement:TokenReplacement",
}
