"""Reads and writes .xlsx, .xls and .ods workbooks, and works out their formulas."""
