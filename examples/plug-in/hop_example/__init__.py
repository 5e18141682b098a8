"""One plug-in of each kind for Hop Control. Its manual explains them in docs/plug-ins.md."""
