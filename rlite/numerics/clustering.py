"""Distances, k-means and agglomerative clustering. Points are the rows of flat C-order arrays."""

from __future__ import annotations

import math

from rlite.numerics.kernels import Floats, Ints, kernel

UNFINISHED, OUT_OF_ITERATIONS, OUT_OF_TRANSFERS = -1, 2, 4
EUCLIDEAN, MAXIMUM, MANHATTAN, CANBERRA, BINARY, MINKOWSKI = range(6)
WARD, SINGLE, COMPLETE, AVERAGE, MCQUITTY, MEDIAN, CENTROID = range(7)
_WIDE = 12  # from so many columns on, the wait for each addition sets the pace


@kernel
def _squared(x: Floats, i: int, y: Floats, j: int, width: int) -> float:
    total = 0.0
    for k in range(width):
        gap = x[i * width + k] - y[j * width + k]
        total += gap * gap
    return total


@kernel
def euclidean_distances(x: Floats, width: int, out: Floats) -> None:
    count, at = len(x) // width, 0
    for i in range(count - 1):
        j = i + 1
        while j + 4 <= count:  # four sums at once, since each addition waits for the one before
            a = b = c = d = 0.0
            for k in range(width):
                own, place = x[i * width + k], j * width + k
                p, q = own - x[place], own - x[place + width]
                r, s = own - x[place + 2 * width], own - x[place + 3 * width]
                a, b, c, d = a + p * p, b + q * q, c + r * r, d + s * s
            out[at], out[at + 1] = math.sqrt(a), math.sqrt(b)
            out[at + 2], out[at + 3] = math.sqrt(c), math.sqrt(d)
            at, j = at + 4, j + 4
        for last in range(j, count):
            out[at] = math.sqrt(_squared(x, i, x, last, width))
            at += 1


@kernel
def _distance(a: Floats, b: Floats, method: int, power: float, missing: float) -> float:
    """Coordinates that are NA count as the others' average."""
    total, used, either = 0.0, 0, 0
    for k in range(len(a)):
        term = abs(a[k] - b[k])
        if method == BINARY:
            if math.isfinite(a[k]) and math.isfinite(b[k]):
                used, either = used + 1, either + (a[k] != 0 or b[k] != 0)
                total += (a[k] != 0) != (b[k] != 0)
            continue
        if method == CANBERRA:
            size = abs(a[k]) + abs(b[k])
            term = 1.0 if term == math.inf else term / size if size else math.nan
        if term == term:
            used += 1
            term = (
                term * term if method == EUCLIDEAN else term**power if method == MINKOWSKI else term
            )
            total = max(total, term) if method == MAXIMUM else total + term
    if not used:
        return missing
    if method in (BINARY, MAXIMUM):
        return total / max(either, 1)
    total /= used / len(a)
    return (
        math.sqrt(total)
        if method == EUCLIDEAN
        else total ** (1 / power)
        if method == MINKOWSKI
        else total
    )


@kernel
def distances(
    x: Floats, count: int, out: Floats, method: int, power: float, missing: float
) -> None:
    width, at = len(x) // max(count, 1), 0
    for i in range(count - 1):
        for j in range(i + 1, count):
            a, b = x[i * width : (i + 1) * width], x[j * width : (j + 1) * width]
            out[at] = _distance(a, b, method, power, missing)
            at += 1


@kernel
def _forget(gaps: Floats) -> None:
    for c in range(len(gaps)):
        gaps[c] = -1.0


@kernel
def _gap(x: Floats, i: int, centres: Floats, c: int, gaps: Floats) -> float:
    """From point `i` to centre `c`, squared. Wide points meet four centres at once, kept in `gaps`."""
    width = len(centres) // len(gaps)
    if width < _WIDE:
        return _squared(x, i, centres, c, width)
    if gaps[c] < 0:
        first, last = c - c % 4, len(gaps) - 1
        second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a = b = d = e = 0.0
        for k in range(width):
            own = x[i * width + k]
            p, q = own - centres[first * width + k], own - centres[second * width + k]
            r, s = own - centres[third * width + k], own - centres[fourth * width + k]
            a, b, d, e = a + p * p, b + q * q, d + r * r, e + s * s
        gaps[first], gaps[second], gaps[third], gaps[fourth] = a, b, d, e
    return gaps[c]


@kernel
def _nearest(x: Floats, i: int, centres: Floats, skipped: int, gaps: Floats) -> int:
    best, least = 0, math.inf
    for c in range(len(gaps)):
        distance = _gap(x, i, centres, c, gaps)
        if distance < least and c != skipped:
            best, least = c, distance
    return best


@kernel
def average_clusters(x: Floats, cluster: Ints, centres: Floats, sizes: Ints) -> None:
    width = len(centres) // len(sizes)
    for c in range(len(sizes)):
        sizes[c] = 0
    for at in range(len(centres)):
        centres[at] = 0.0
    for i in range(len(cluster)):
        sizes[cluster[i]] += 1
        for k in range(width):
            centres[cluster[i] * width + k] += x[i * width + k]
    for c in range(len(sizes)):
        for at in range(c * width, (c + 1) * width):
            centres[at] = centres[at] / sizes[c] if sizes[c] else math.nan


@kernel
def _transfer(x: Floats, i: int, source: int, target: int, centres: Floats, sizes: Ints) -> None:
    width = len(centres) // len(sizes)
    had, has = sizes[source], sizes[target]
    for k in range(width):
        value, old, new = x[i * width + k], source * width + k, target * width + k
        centres[old] = (centres[old] * had - value) / (had - 1)
        centres[new] = (centres[new] * has + value) / (has + 1)
    sizes[source] -= 1
    sizes[target] += 1


@kernel
def _shift(x: Floats, i: int, c: int, change: int, centres: Floats, sizes: Ints) -> None:
    """MacQueen's update of a centre that gains or loses a point."""
    width = len(centres) // len(sizes)
    sizes[c] += change
    for k in range(width):
        gap = change * (x[i * width + k] - centres[c * width + k])
        centres[c * width + k] += gap / sizes[c] if sizes[c] else math.nan


@kernel
def reassign(
    x: Floats, centres: Floats, cluster: Ints, sizes: Ints, gaps: Floats, online: bool
) -> int:
    """A pass of Lloyd's method, or of MacQueen's if `online`. Returns how many points moved."""
    moved = 0
    for i in range(len(cluster)):
        _forget(gaps)
        best = _nearest(x, i, centres, -1, gaps)
        if best != cluster[i]:
            if online:
                _shift(x, i, cluster[i], -1, centres, sizes)
                _shift(x, i, best, 1, centres, sizes)
            cluster[i], moved = best, moved + 1
    if moved and not online:
        average_clusters(x, cluster, centres, sizes)
    return moved


@kernel
def two_nearest(x: Floats, centres: Floats, cluster: Ints, second: Ints, gaps: Floats) -> None:
    for i in range(len(cluster)):
        _forget(gaps)
        cluster[i] = _nearest(x, i, centres, -1, gaps)
        second[i] = _nearest(x, i, centres, cluster[i], gaps)


@kernel
def hartigan_wong(
    x: Floats, centres: Floats, cluster: Ints, second: Ints, sizes: Ints, gaps: Floats, work: Ints,
    savings: Floats,
) -> int:  # fmt: skip
    """A pass of Hartigan and Wong's algorithm AS 136. Returns a status.

    `work` starts as zeros: three numbers for each cluster, the steps of the optimal-transfer stage
    since a point last moved, and the passes done.
    """
    count, k = len(cluster), len(sizes)
    live, changed_at, touched, quiet = work[:k], work[k : 2 * k], work[2 * k : 3 * k], work[3 * k]
    for c in range(k):
        changed_at[c] = 0 if work[3 * k + 1] else -1
        if touched[c] or not work[3 * k + 1]:
            live[c] = count + 1
    for i in range(count):
        quiet += 1
        own, step = cluster[i], i + 1
        if sizes[own] != 1:
            _forget(gaps)
            if changed_at[own] != 0:
                savings[i] = _gap(x, i, centres, own, gaps) * (sizes[own] / (sizes[own] - 1))
            best = second[i]
            cost = _gap(x, i, centres, best, gaps) * (sizes[best] / (sizes[best] + 1))
            for c in range(k):
                if (step < live[own] or step < live[c]) and c != own and c != second[i]:
                    distance, factor = _gap(x, i, centres, c, gaps), sizes[c] / (sizes[c] + 1)
                    if distance < cost / factor:
                        best, cost = c, distance * factor
            second[i] = best
            if cost < savings[i]:
                _transfer(x, i, own, best, centres, sizes)
                cluster[i], second[i], quiet = best, own, 0
                live[own] = live[best] = count + step
                changed_at[own] = changed_at[best] = step
        if quiet == count:
            return 0
    for c in range(k):
        touched[c] = 0
        live[c] -= count
    # Quick transfers try only each point's second cluster, until a whole round moves nothing.
    step = still = 0
    while still < count:
        i, step, still = step % count, step + 1, still + 1
        if step >= 50 * count:
            return OUT_OF_TRANSFERS
        own, other = cluster[i], second[i]
        if sizes[own] != 1 and (step <= changed_at[own] or step < changed_at[other]):
            _forget(gaps)
            if step <= changed_at[own]:
                savings[i] = _gap(x, i, centres, own, gaps) * (sizes[own] / (sizes[own] - 1))
            limit = savings[i] / (sizes[other] / (sizes[other] + 1))
            is_due = step < changed_at[own] or step < changed_at[other]
            if is_due and _gap(x, i, centres, other, gaps) < limit:
                _transfer(x, i, own, other, centres, sizes)
                cluster[i], second[i], still, quiet = other, own, 0, 0
                touched[own] = touched[other] = 1
                changed_at[own] = changed_at[other] = step + count
    work[3 * k] = quiet
    work[3 * k + 1] += 1
    return 0 if k == 2 else UNFINISHED


@kernel
def sum_within(x: Floats, centres: Floats, cluster: Ints, by_column: bool, out: Floats) -> None:
    """Each cluster's sum of squares. The order of the sum decides which of equal partitions is kept."""
    width = len(centres) // len(out)
    for outer in range(width if by_column else len(cluster)):
        for inner in range(len(cluster) if by_column else width):
            i, k = (inner, outer) if by_column else (outer, inner)
            gap = x[i * width + k] - centres[cluster[i] * width + k]
            out[cluster[i]] += gap * gap


@kernel
def _pair(count: int, i: int, j: int) -> int:
    """Where the distance of i < j stands in the packed triangle."""
    return i * count - i * (i + 1) // 2 + j - i - 1


@kernel
def _joined(
    method: int, a: float, b: float, between: float, na: float, nb: float, nk: float
) -> float:
    """Lance and Williams's distance from a third cluster to the union of two."""
    if method == WARD:
        return ((na + nk) * a + (nb + nk) * b - nk * between) / (na + nb + nk)
    if method == SINGLE:
        return min(a, b)
    if method == COMPLETE:
        return max(a, b)
    if method == AVERAGE:
        return (na * a + nb * b) / (na + nb)
    if method == MCQUITTY:
        return (a + b) / 2
    if method == MEDIAN:
        return (a + b - between / 2) / 2
    return (na * a + nb * b - na * nb * between / (na + nb)) / (na + nb)


@kernel
def _find_neighbour(d: Floats, i: int, sizes: Floats, neighbour: Ints, nearness: Floats) -> None:
    row, least = _pair(len(sizes), i, 0), math.inf
    for j in range(i + 1, len(sizes)):
        if d[row + j] < least and sizes[j] > 0:
            neighbour[i], least = j, d[row + j]
    nearness[i] = least


@kernel
def agglomerate(
    d: Floats,
    method: int,
    sizes: Floats,
    pairs: Ints,
    heights: Floats,
    neighbour: Ints,
    nearness: Floats,
) -> None:
    """Murtagh's nearest-neighbour list method. A cluster is known by its first point."""
    count = len(sizes)
    for i in range(count):
        _find_neighbour(d, i, sizes, neighbour, nearness)
    for step in range(count - 1):
        a = 0
        for i in range(count):
            if nearness[i] < nearness[a]:
                a = i
        b, between = neighbour[a], nearness[a]
        pairs[2 * step], pairs[2 * step + 1], heights[step] = a, b, between
        for k in range(count):
            if sizes[k] > 0 and k != a and k != b:
                to_a, to_b = _pair(count, min(a, k), max(a, k)), _pair(count, min(b, k), max(b, k))
                d[to_a] = _joined(method, d[to_a], d[to_b], between, sizes[a], sizes[b], sizes[k])
                if k < a and d[to_a] < nearness[k]:
                    neighbour[k], nearness[k] = a, d[to_a]
        sizes[a], sizes[b], nearness[b] = sizes[a] + sizes[b], 0.0, math.inf
        for i in range(b):
            if sizes[i] > 0 and (neighbour[i] == a or neighbour[i] == b):
                _find_neighbour(d, i, sizes, neighbour, nearness)
