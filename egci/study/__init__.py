"""The paper's experiments, its published figures and its claims."""
