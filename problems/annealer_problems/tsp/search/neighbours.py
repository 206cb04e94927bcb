"""A sparse graph that holds nearly every edge of a good tour."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealer import kernel, time_left
from annealer_problems.tsp.metric import GEO, GLOBE, MATRIX, Floats, Index, Metric, Nodes, native

LEAF = 8  # points in a box at the foot of the tree
ANYWHERE = 4  # in place of a quadrant
BATCH = 2**14  # points between looks at the clock
TURN = np.array([[1, 1, 0], [-1, 1, 0], [0, 0, math.sqrt(2)]])  # by an eighth


class _Tree(NamedTuple):
    """Nested boxes over points in the order of a curve. Box i holds boxes 2i and 2i + 1."""

    points: Floats
    low: Floats
    high: Floats


def in_space(metric: Metric) -> Floats:
    """Points whose straight distances rank as the metric's do, widest in the first two axes."""
    points = metric.points
    if metric.rule in (GEO, GLOBE):
        sines, cosines = np.sin(points.T[:2]), np.cos(points.T[:2])
        points = np.column_stack([cosines[0] * cosines[1], cosines[0] * sines[1], sines[0]])
    if points[:, 2].any():
        points = points - points.mean(0)
        points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]
    return points


def curve_order(points: Floats) -> NDArray[np.int64]:
    """The order along a Hilbert curve, in which cities that are close mostly come close."""
    plane = points[:, :2] - points[:, :2].min(0)
    cells = (plane / (plane.max() or 1) * (2**30 - 1)).astype(np.int64)
    keys = np.empty(len(points), np.int64)
    native(_hilbert)(cells, keys)
    return np.argsort(keys, kind="stable")


@kernel(allocates=False)
def _hilbert(cells: NDArray[np.int64], keys: NDArray[np.int64]) -> None:
    for point in range(len(cells)):
        x, y, key = cells[point, 0], cells[point, 1], 0
        for bit in range(29, -1, -1):
            right, upper = x >> bit & 1, y >> bit & 1
            key = key << 2 | (3 * right) ^ upper
            mirror, swap = -(right & ~upper), (x ^ y) & (upper - 1)
            x, y = x ^ swap ^ mirror, y ^ swap ^ mirror
        keys[point] = key


def near_edges(metric: Metric, points: Floats, nodes: Nodes, nearest: int, around: int) -> Nodes:
    """Edges among some nodes, each once: to their nearest, and to the nearest in each quadrant.

    A matrix has no quadrants, and gives more of the nearest and a spanning tree in their place.
    """
    if metric.rule == MATRIX:
        pairs = _matrix_pairs(metric, nodes, nearest + 12 * around, bool(around))
    else:
        pairs = [(nodes[:-1], nodes[1:])]
        if nearest:
            pairs.append((nodes[:, None], nodes[_near_points(points[nodes], nearest, around)]))
        if around:  # the quadrants leave out their borders, on which the cities of a grid lie
            pairs.append((nodes[:, None], nodes[_near_points(points[nodes] @ TURN, 1, around)]))
    keys = np.concatenate([_keys(a, b) for a, b in pairs])
    keys.sort()
    keys = keys[np.append(True, keys[1:] != keys[:-1])[: len(keys)]]
    return np.reshape(keys.view(np.uint32), (-1, 2))


def _keys(a: Nodes, b: Nodes) -> NDArray[np.uint64]:
    """A number for each edge that is no loop, which is the same from both ends."""
    low, high = np.minimum(a, b).ravel(), np.maximum(a, b).ravel()
    return np.column_stack([high, low]).view(np.uint64).ravel().compress(low != high)


def _matrix_pairs(
    metric: Metric, nodes: Nodes, count: int, connect: bool
) -> list[tuple[Nodes, Nodes]]:
    starts, ends = (
        (nodes[nodes % 2 == 1], nodes[nodes % 2 == 0]) if metric.doubled else (nodes, nodes)
    )
    if not len(starts) or not len(ends):
        return [(starts[:0], ends[:0])]
    rows, columns = starts >> metric.doubled, ends >> metric.doubled
    lengths = metric.matrix[np.ix_(rows, columns)]
    lengths[rows[:, None] == columns] = math.inf
    pairs = [(starts[:, None], ends[_smallest(lengths, count)])]
    if metric.doubled:
        pairs.append((ends[:, None], starts[_smallest(lengths.T, count)]))
    if connect:
        parents = _spanning_tree(lengths)
        pairs.append((starts[parents], ends))
    return pairs


def _smallest(lengths: Floats, count: int) -> NDArray[np.int64]:
    count = min(count, lengths.shape[1])
    blocks = np.array_split(lengths, 1 + lengths.size // 2**20)
    return np.concatenate([np.argpartition(rows, count - 1)[:, :count].copy() for rows in blocks])


def _spanning_tree(lengths: Floats) -> NDArray[np.int64]:
    """Each city's parent, by Prim's algorithm. It joins clusters that the nearest do not."""
    parents, cheapest = np.zeros(len(lengths), np.int64), np.full(len(lengths), math.inf)
    outside, city = np.ones(len(lengths), bool), 0
    for _ in range(len(lengths) - 1):
        outside[city], cheapest[city] = False, math.inf
        closer = outside & (lengths[city] < cheapest)
        parents[closer], cheapest[closer] = city, lengths[city, closer]
        city = int(cheapest.argmin())
    return parents


def _near_points(points: Floats, nearest: int, around: int) -> Nodes:
    """A row for each point, which has the point itself where there are too few or time ran out."""
    near = np.arange(len(points), dtype=np.uint32)[:, None].repeat(nearest + 4 * around, 1)
    tree, squares, stack = _tree(points), np.empty(near.shape[1]), np.empty(64, np.uint32)
    for first in range(0, len(points), BATCH):
        if first and time_left() <= 0:
            break
        native(_fill)(tree, near[first : first + BATCH], first, nearest, squares, stack)
    return near


def _tree(points: Floats) -> _Tree:
    firsts = np.arange(0, len(points), LEAF)
    leaves = 1 << (len(firsts) - 1).bit_length()
    corners = []
    for extreme, empty in ((np.minimum, math.inf), (np.maximum, -math.inf)):
        corner = np.full((2 * leaves, 3), empty)
        corner[leaves : leaves + len(firsts)] = extreme.reduceat(points, firsts)
        width = leaves
        while width := width // 2:
            below = corner[2 * width : 4 * width]
            corner[width : 2 * width] = extreme(below[::2], below[1::2])
        corners.append(corner)
    return _Tree(points, *corners)


@kernel(allocates=False)
def _fill(
    tree: _Tree, near: Nodes, first: int, nearest: int, squares: Floats, stack: Nodes
) -> None:
    around = (near.shape[1] - nearest) // 4
    for row in range(len(near)):
        for quadrant in range(0 if around else ANYWHERE, ANYWHERE + 1):
            begin, count = quadrant * around, nearest if quadrant == ANYWHERE else around
            _search(tree, first + row, quadrant, near[row, begin:], squares[:count], stack)
        if around:
            _drop_hidden(tree.points, first + row, near[row])


@kernel(inline=True, allocates=False)
def _drop_hidden(points: Floats, point: int, found: Nodes) -> None:
    """An edge that passes through another city is of no use: the tour could stop there for free."""
    for place in range(len(found)):
        for other in found:
            dot = near = far = 0.0
            for axis in range(3):
                u = points[other, axis] - points[point, axis]
                v = points[found[place], axis] - points[point, axis]
                dot, near, far = dot + u * v, near + u * u, far + v * v
            if near < far and dot > 0 and dot * dot > 0.9999 * near * far:
                found[place] = point


@kernel(inline=True, allocates=False)
def _search(
    tree: _Tree, point: int, quadrant: int, found: Nodes, squares: Floats, stack: Nodes
) -> None:
    """Find as many points as `squares` is long, which takes their squared distances."""
    points, leaves, last = tree.points, len(tree.low) // 2, len(squares) - 1
    for place in range(last + 1):
        squares[place] = math.inf
    # From the point's own leaf up, so that the nearest come early and rule most boxes out.
    stack[0], top, ancestor = leaves + point // LEAF, 1, leaves + point // LEAF
    while top or ancestor > 1:
        if not top:
            stack[0], top, ancestor = ancestor ^ 1, 1, ancestor >> 1
        top -= 1
        box = stack[top]
        if _gap(points, point, tree.low, tree.high, box, quadrant) >= squares[last]:
            continue
        if box < leaves:
            later = point < (2 * box + 1 << _height(box, leaves)) * LEAF - leaves * LEAF
            stack[top], stack[top + 1], top = 2 * box + later, 2 * box + 1 - later, top + 2
            continue
        for other in range((box - leaves) * LEAF, min((box - leaves + 1) * LEAF, len(points))):
            square, place = _gap(points, point, points, points, np.uint32(other), quadrant), last
            if square < squares[last] and other != point:
                while place and squares[place - 1] > square:
                    squares[place], found[place] = squares[place - 1], found[place - 1]
                    place -= 1
                squares[place], found[place] = square, other


@kernel(inline=True)
def _height(box: int, leaves: int) -> int:
    """The levels between a box's children and the leaves."""
    height = 0
    while 2 * box << height < leaves:
        height += 1
    return height


@kernel(inline=True, allocates=False)
def _gap(points: Floats, point: int, low: Floats, high: Floats, box: Index, quadrant: int) -> float:
    """The squared distance to a box, or infinity if none of it is in the quadrant."""
    at = np.uint32(point)
    x, y = points[at, 0], points[at, 1]
    left, right, bottom, top = low[box, 0], high[box, 0], low[box, 1], high[box, 1]
    within = (
        (right > x) & (top > y),
        (left < x) & (top > y),
        (left < x) & (bottom < y),
        (right > x) & (bottom < y),
        True,
    )[quadrant]
    square = 0.0
    for axis in range(3):
        gap = max(low[box, axis] - points[at, axis], points[at, axis] - high[box, axis], 0.0)
        square += gap * gap
    return square if within else math.inf
