"""Select, convert, calculate and check fields."""

TYPES = {
    "Calculator": "calculator.transform:Calculator",
    "Constant": "constant:Constant",
    "SelectValues": "select_values:SelectValues",
}
