"""A token bucket for each caller, holding a minute's worth of requests."""

import math
import time
from collections import OrderedDict

from wellheard_app.platform.errors import OverLimitError


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def spend(self, caller: str) -> None:
        now = time.monotonic()
        # A full bucket needs no entry, so the table holds only the last minute's callers.
        while self._full_at and next(iter(self._full_at.values())) < now:
            self._full_at.popitem(last=False)
        full_at = max(self._full_at.get(caller, now), now) + 60 / self._per_minute
        overdrawn_s = round(full_at - now - 60, 6)
        if overdrawn_s > 0:
            detail = f"The limit is {self._per_minute} requests a minute."
            raise OverLimitError("rate_limited", detail, math.ceil(overdrawn_s))
        self._full_at[caller] = full_at
        self._full_at.move_to_end(caller)
