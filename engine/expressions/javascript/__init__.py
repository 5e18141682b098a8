"""Runs scripts written for Rhino, the JavaScript of Hop, on V8."""
