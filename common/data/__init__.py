"""From files to interactions, splits and samples."""
