"""Hop's types, masks, comparison and null rules, and the batches that carry them."""
