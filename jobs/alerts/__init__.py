"""Tells people, by e-mail, by webhook and through Apprise, that something went wrong, and that it is right again."""
