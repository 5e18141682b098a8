"""Excel formulas, as Apache POI evaluates them for Hop."""
