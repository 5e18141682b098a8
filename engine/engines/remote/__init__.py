"""The Remote run configuration, and the parts of Hop Server's wire format that its client and its server share."""
