"""The session that is running on this thread."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rlite.values.errors import running_session

current: Callable[[], Any] = running_session.get
