"""Column algorithms that several types share: sorting, spooling, conditions, grouping and key matching."""
