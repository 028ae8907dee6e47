"""Growing an rpart tree, and cross-validating its subtrees."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rlite.library.rpart.methods import Method
from rlite.numerics.threads import in_threads
from rlite.numerics.trees import cart
from rlite.numerics.trees.cart import COMPLEXITY, PRIMARIES, RIGHT_CHILD, RISK, VALUE, Control, Tree
from rlite.numerics.trees.splits import ROW, Predictors
from rlite.toolkit.progress import Progress
from rlite.values import Array, warn

_CELLS_FOR_THREADS = 30_000
_CELLS_AT_ONCE = 1_000_000


class Problem:
    def __init__(self, x: Predictors, method: Method, control: Control, costs: Array) -> None:
        self.x, self.method, self.control, self.costs = x, method, control, costs
        self._keys = x.sorted_keys().ravel()

    def grow(self) -> Tree:
        method, parameters = self.method, self.method.parameters(slice(None))
        keys = self._keys.copy()
        return cart.grow(self.x, keys, method.response, parameters, self.costs, self.control, None)

    def held_out(self, prices: Array, price: float, folds: Array) -> Iterator[tuple[Array, ...]]:
        """Rows, the nodes of a tree grown without them, and where each row ends at each price."""
        x, method, w = self.x, self.method, self.method.response.w
        needed, is_complete = self.control.usesurrogate > 0, not np.isnan(x.values).any()
        control = self.control._replace(maxcompete=0)
        row_of_key = self._keys & ROW

        def grown(fold: float) -> tuple[Array, float, Tree]:
            kept = folds != fold
            share, parameters = w[kept].sum() / w.sum(), method.parameters(kept)
            keys = self._keys[kept[row_of_key]]
            tree = cart.grow(
                x,
                keys,
                method.response,
                parameters,
                self.costs,
                control,
                price * share,
                is_complete,
            )
            return np.flatnonzero(~kept), share, tree

        labels = np.unique(folds).tolist()
        spread = in_threads if x.values.size > _CELLS_FOR_THREADS else map
        step = max(_CELLS_AT_ONCE // len(prices), 1)
        with Progress("rpart", len(labels)) as bar:
            for held, share, tree in spread(grown, labels if len(labels) > 1 else []):
                for first in range(0, len(held), step):
                    rows = held[first : first + step]
                    yield rows, tree.nodes, cart.route(tree, x.values, rows, prices * share, needed)
                bar.advance()

    def cross_validate(self, prices: Array, price: float, folds: Array) -> Array:
        """The risk of each subtree on rows that it has not seen, and the standard error of that."""
        w, typical = (
            self.method.response.w,
            np.append(10 * prices[0], np.sqrt(prices[1:] * prices[:-1])),
        )
        total, squares = np.zeros((2, len(prices)))
        is_stranded = False
        for rows, nodes, places in self.held_out(typical, price, folds):
            last = nodes[places[:, -1]]
            is_stranded |= bool(last[last[:, COMPLEXITY] > typical[-1], PRIMARIES].any())
            errors = self.method.errors(rows, nodes[:, VALUE][places])
            total, squares = total + w[rows] @ errors, squares + w[rows] @ errors**2
        if is_stranded and self.control.usesurrogate < 2:
            warn(
                "rows that lack a value were cross-validated at the node where they stop, "
                "so 'xerror' and 'xstd' may differ from GNU R's"
            )
        return np.column_stack([total, np.sqrt(np.maximum(squares - total**2 / w.sum(), 0))])


def complexity_table(nodes: Array, price: float) -> Array:
    """A row for each subtree: the price of a split at which it is best, its splits and its risk."""
    inner, risk = np.flatnonzero(nodes[:, PRIMARIES]), nodes[:, RISK]
    inner = inner[np.argsort(-nodes[inner, COMPLEXITY], kind="stable")]
    prices = nodes[inner, COMPLEXITY]
    gains = risk[inner] - (risk[inner + 1] + risk[nodes[inner, RIGHT_CHILD].astype(int)])
    steps = np.unique(np.append(prices, price if len(inner) else nodes[0, COMPLEXITY]))[::-1]
    splits = np.searchsorted(-prices, -steps)
    return np.column_stack([steps, splits, risk[0] - np.append(0, gains.cumsum())[splits]])
