"""Our extensions of EGCI, built from its parts. They are not the paper's method."""
