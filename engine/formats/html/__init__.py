"""The text of an HTML fragment, and the fragment cleaned, as jsoup gives them to Hop."""
