"""The classes of R's values. Compiled; see rlite/compiled."""

from rlite.compiled import use_compiled

use_compiled(__name__)
