"""The second scope, in which each pair has an enclosing subgraph of its own."""
