"""Cheaper ways to compute the equations of `egci.model`."""
