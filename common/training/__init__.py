"""Training with `fit`: objectives, the optimiser, selection and resuming."""
