"""Keras layers and sparse products that the models share."""
