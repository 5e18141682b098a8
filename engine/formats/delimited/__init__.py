"""Splits delimited and fixed-width text into records and fields."""
