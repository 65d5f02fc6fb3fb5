"""One loader per published dataset: a folder in, a `Dataset` out."""
