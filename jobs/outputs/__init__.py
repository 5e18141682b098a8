"""The files that jobs wrote: whether they are still there, their previews and their downloads."""
