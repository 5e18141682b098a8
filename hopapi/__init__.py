"""The /hop/* servlets: a translation between Hop Server's wire format and jobs."""
