"""EGCI's equations as printed, dense and in float64, with numerical gradients."""

import numpy as np


def adjacency(rated, normalised, own_term=False, graph=True):
    identity = np.eye(len(rated))
    linked = np.maximum(rated @ rated.T > 0, identity)
    if normalised:
        degrees = linked.sum(axis=1)
        linked = linked / np.sqrt(np.outer(degrees, degrees))
    return linked + own_term * identity if graph else identity


class Reference:
    """Holds the weights of a Keras model under the same paths."""

    def __init__(self, model, ratings, item_features):
        self.config, self.task = model.settings, model.data.task
        self.weights = {
            w.path: w.numpy().astype(float) for w in model.trainable_weights
        }
        rated = (ratings > 0).astype(float)
        values = ratings if self.task == "rating" else rated
        self.features = {
            "u": values,
            "i": values.T if item_features is None else item_features,
        }
        form = self.config.normalised, self.config.own_term, self.config.graph
        self.graphs = {"u": adjacency(rated, *form), "i": adjacency(rated.T, *form)}
        counts = rated.sum(axis=0)
        p = np.log(counts + 2) if self.config.popularity == "log" else counts + 1
        self.popularity = p / p.max()

    def weight(self, layer, kind="kernel"):
        return self.weights[f"{layer}/{kind}"]

    def tower(self, side):
        x, depth = self.features[side], len(self.config.widths)
        for n in range(depth):
            layer = f"e_{side}" if n == depth - 1 else f"F{n + 1}_{side}"
            x = np.maximum(
                self.graphs[side] @ x @ self.weight(layer)
                + self.weight(layer, kind="bias"),
                0,
            )
        return x

    def output(self, users, items, popularity=None):
        """Eq. 9, or Eq. 15 for top-N."""
        e_u, e_i = self.tower("u")[users], self.tower("i")[items]
        h = e_u * e_i if self.config.interaction == "product" else np.hstack([e_u, e_i])
        h = h * (self.popularity[items, None] if popularity is None else popularity)
        for n in range(1, self.config.mlp_depth):
            h = np.maximum(
                h @ self.weight(f"h_{n}") + self.weight(f"h_{n}", kind="bias"), 0
            )
        y = (h @ self.weight("y_hat") + self.weight("y_hat", kind="bias"))[:, 0]
        return y if self.task == "rating" else 1 / (1 + np.exp(-y))

    def loss(self, users, items, targets):
        """Eq. 10 or Eq. 11."""
        y = self.output(users, items)
        if self.task == "rating":
            errors = (targets - y) ** 2
        else:
            errors = -targets * np.log(y) - (1 - targets) * np.log(1 - y)
        kernels = (w for path, w in self.weights.items() if path.endswith("kernel"))
        return errors.mean() + self.config.l2 * sum(np.sum(w**2) for w in kernels)

    def slope(self, path, direction, *batch):
        """The loss's derivative along a direction, by central differences."""
        start, step, ends = self.weights[path], 1e-7, []
        for sign in (1, -1):
            self.weights[path] = start + sign * step * direction
            ends.append(self.loss(*batch))
        self.weights[path] = start
        return (ends[0] - ends[1]) / (2 * step)
