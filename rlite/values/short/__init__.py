"""Operators, indexing and joining on ordinary short input, without numpy.

Each function gives `DECLINED` where a warning, an error or a rare rule applies; the modules of
`rlite.values` hold those rules. Compiled; see rlite/compiled.
"""

from rlite.compiled import use_compiled

use_compiled(__name__)
