"""The evaluator: a tree of nodes that specialise themselves. Compiled; see rlite/compiled."""

from rlite.compiled import use_compiled

use_compiled(__name__)
