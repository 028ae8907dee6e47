"""Distances, k-means and agglomerative clustering. Points are the rows of flat C-order arrays."""

from __future__ import annotations

import math

from rlite.numerics.kernels import Floats, Ints, kernel

EMPTY_CLUSTER, OUT_OF_ITERATIONS, OUT_OF_TRANSFERS = 1, 2, 4
EUCLIDEAN, MAXIMUM, MANHATTAN, CANBERRA, BINARY, MINKOWSKI = range(6)
WARD, SINGLE, COMPLETE, AVERAGE, MCQUITTY, MEDIAN, CENTROID = range(7)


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
def _nearest(x: Floats, i: int, centres: Floats, count: int, skipped: int) -> int:
    best, least, width = 0, math.inf, len(centres) // count
    for c in range(count):
        distance = _squared(x, i, centres, c, width)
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
    for at in range(len(centres)):
        centres[at] = centres[at] / sizes[at // width] if sizes[at // width] else math.nan


@kernel
def _transfer(x: Floats, i: int, source: int, target: int, centres: Floats, sizes: Ints) -> None:
    width = len(centres) // len(sizes)
    for k in range(width):
        value, old, new = x[i * width + k], source * width + k, target * width + k
        left = sizes[source] - 1
        centres[old] = (centres[old] * sizes[source] - value) / left if left else math.nan
        centres[new] = (centres[new] * sizes[target] + value) / (sizes[target] + 1)
    sizes[source] -= 1
    sizes[target] += 1


@kernel
def reassign(
    x: Floats, centres: Floats, cluster: Ints, sizes: Ints, most: int, online: bool
) -> int:
    """Lloyd's method, or MacQueen's if `online`. Returns the number of passes."""
    for i in range(len(cluster)):
        cluster[i] = _nearest(x, i, centres, len(sizes), -1) if online else -1
    if online:
        average_clusters(x, cluster, centres, sizes)
    for done in range(most):
        moved = False
        for i in range(len(cluster)):
            best = _nearest(x, i, centres, len(sizes), -1)
            if best != cluster[i]:
                if online:
                    _transfer(x, i, cluster[i], best, centres, sizes)
                cluster[i], moved = best, True
        if not moved:
            return done + 1
        if not online:
            average_clusters(x, cluster, centres, sizes)
    return most + 1


@kernel
def _saving(x: Floats, i: int, c: int, centres: Floats, sizes: Ints) -> float:
    """How much the sum of squares falls if point `i` leaves cluster `c`."""
    return _squared(x, i, centres, c, len(centres) // len(sizes)) * (sizes[c] / (sizes[c] - 1))


@kernel
def hartigan_wong(
    x: Floats, centres: Floats, cluster: Ints, sizes: Ints, most: int, work: Ints, savings: Floats
) -> int:
    """Hartigan and Wong's algorithm AS 136. Returns 8 times the number of passes, plus a status.

    `work` has room for one number for each point and three for each cluster.
    """
    count, k = len(cluster), len(sizes)
    width = len(centres) // k
    second, live = work[:count], work[count : count + k]
    changed_at, touched = work[count + k : count + 2 * k], work[count + 2 * k :]
    for i in range(count):
        cluster[i] = _nearest(x, i, centres, k, -1)
        second[i] = _nearest(x, i, centres, k, cluster[i])
    average_clusters(x, cluster, centres, sizes)
    for c in range(k):
        if sizes[c] == 0:
            return EMPTY_CLUSTER
        touched[c], changed_at[c] = 1, -1
    quiet = 0  # steps of the optimal-transfer stage since a point last moved
    for done in range(1, most + 1):
        for c in range(k):
            if touched[c]:
                live[c] = count + 1
        for i in range(count):
            quiet += 1
            own, step = cluster[i], i + 1
            if sizes[own] != 1:
                if changed_at[own] != 0:
                    savings[i] = _saving(x, i, own, centres, sizes)
                best = second[i]
                cost = _squared(x, i, centres, best, width) * (sizes[best] / (sizes[best] + 1))
                for c in range(k):
                    if (step < live[own] or step < live[c]) and c != own and c != second[i]:
                        distance, factor = (
                            _squared(x, i, centres, c, width),
                            sizes[c] / (sizes[c] + 1),
                        )
                        if distance < cost / factor:
                            best, cost = c, distance * factor
                second[i] = best
                if cost < savings[i]:
                    _transfer(x, i, own, best, centres, sizes)
                    cluster[i], second[i], quiet = best, own, 0
                    live[own] = live[best] = count + step
                    changed_at[own] = changed_at[best] = step
            if quiet == count:
                return 8 * done
        for c in range(k):
            touched[c] = 0
            live[c] -= count
        # Quick transfers try only each point's second cluster, until a whole round moves nothing.
        step = still = 0
        while still < count:
            i, step, still = step % count, step + 1, still + 1
            if step >= 50 * count:
                return 8 * done + OUT_OF_TRANSFERS
            own, other = cluster[i], second[i]
            if sizes[own] != 1:
                if step <= changed_at[own]:
                    savings[i] = _saving(x, i, own, centres, sizes)
                limit = savings[i] / (sizes[other] / (sizes[other] + 1))
                is_due = step < changed_at[own] or step < changed_at[other]
                if is_due and _squared(x, i, centres, other, width) < limit:
                    _transfer(x, i, own, other, centres, sizes)
                    cluster[i], second[i], still, quiet = other, own, 0, 0
                    touched[own] = touched[other] = 1
                    changed_at[own] = changed_at[other] = step + count
        if k == 2:
            return 8 * done
        for c in range(k):
            changed_at[c] = 0
    return 8 * (most + 1) + OUT_OF_ITERATIONS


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
