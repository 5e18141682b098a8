"""Tells people, by e-mail and by webhook, that something went wrong, and that it is right again."""
