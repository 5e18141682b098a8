"""The bodies of requests and replies, as Hop spells them."""
