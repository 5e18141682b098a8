"""The languages that users write inside transforms and actions: JavaScript, Excel formulas and Java expressions."""
