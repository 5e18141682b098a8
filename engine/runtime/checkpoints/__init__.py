"""Records what a workflow has done, so that a later run can walk it again and take that over."""
