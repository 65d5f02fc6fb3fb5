"""Our extensions of SFRRG, built from the parts of `sfrrg.model`."""
