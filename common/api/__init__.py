"""What the commands do, as Python functions. Options have the same names in both."""
