"""Rankings, metrics and the protocols that every model is measured by."""
