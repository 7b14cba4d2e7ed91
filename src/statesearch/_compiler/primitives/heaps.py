"""``heapq`` and ``bisect``."""

from __future__ import annotations

import bisect
import heapq

from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.table import runs
from statesearch._compiler.runtime import heaps

_HEAP = """h = list(t); heapq.heapify(h); heapq.heappush(h, -n)
return heapq.heappop(h), heapq.heappushpop(h, 1), heapq.heapreplace(h, n), h"""
_FIRST = "heapq.nsmallest(n, t), heapq.nlargest(n, t, key=abs)"
_SORTED = """a = sorted(t); bisect.insort_left(a, 1); bisect.insort(a, 2, hi=n, key=abs)
return a, bisect.bisect_left(a, 3), bisect.bisect(a, 3, n + 2, 7)"""

for _name in "heapify", "heappop", "heappush", "heappushpop", "heapreplace":
    runs(getattr(heapq, _name), p.a_list, ..., body=getattr(heaps, _name), example=_HEAP)
for _name in "nlargest", "nsmallest":
    runs(getattr(heapq, _name), ..., body=getattr(heaps, _name), example=_FIRST)
for _name in "bisect_left", "bisect_right", "insort_left", "insort_right":
    runs(getattr(bisect, _name), ..., body=getattr(heaps, _name), example=_SORTED)
