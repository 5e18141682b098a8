"""Select, convert, calculate and check fields."""

TYPES = {
    "Calculator": "calculator.transform:Calculator",
    "CheckSum": "checksum:CheckSum",
    "Coalesce": "coalesce:Coalesce",
    "Constant": "constant:Constant",
    "CreditCardValidator": "credit_card_validator:CreditCardValidator",
    "FieldsChangeSequence": "fields_change_sequence:FieldsChangeSequence",
    "IfNull": "if_null:IfNull",
    "NullIf": "null_if:NullIf",
    "NumberRange": "number_range:NumberRange",
    "RepeatFields": "repeat_fields:RepeatFields",
    "SchemaMapping": "schema_mapping:SchemaMapping",
    "SelectValues": "select_values:SelectValues",
    "SetValueConstant": "set_value_constant:SetValueConstant",
    "SetValueField": "set_value_field:SetValueField",
    "TransformMetaStructure": "metadata_structure:MetadataStructure",
    "Validator": "validator:Validator",
    "ValueMapper": "value_mapper:ValueMapper",
}
