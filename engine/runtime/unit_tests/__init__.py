"""Hop's pipeline unit tests, and the data sets that they read and compare with."""
