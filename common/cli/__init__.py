"""The command line. Its modules import heavy libraries only inside commands."""
