"""The generic driver against a hand-fused numba loop that does the same work."""

from harness import fastest, one_core, verdict

one_core()

import math

import numba
import numpy as np

import annealer

STEPS, STAGES = 10_000_000, 1000


@annealer.kernel(inline=True)
def two_opt_change(distance, order, first, second):
    i, j = min(first, second), max(first, second)
    before, head, tail, after = order[i - 1], order[i], order[j], order[j + 1]
    added = distance[before, tail] + distance[head, after]
    return added - distance[before, head] - distance[tail, after], (i, j)


@annealer.kernel(inline=True)
def reverse(order, i, j):
    while i < j:
        order[i], order[j] = order[j], order[i]
        i, j = i + 1, j - 1


@annealer.kernel(inline=True)
def swap_change(cost, order, i, j):
    added = cost[i, order[j]] + cost[j, order[i]]
    return added - cost[i, order[i]] - cost[j, order[j]], (i, j)


@annealer.kernel(inline=True)
def swap(order, i, j):
    order[i], order[j] = order[j], order[i]


def problem_of(matrix, change, apply, energy):
    class Pairs(annealer.Problem):
        matrix: annealer.Array

        def initial(self, rng):
            return rng.permutation(len(self.matrix))

        def energy(self, order):
            return energy(self.matrix, order)

        @annealer.kernel
        def propose(self, order, rng, scale):
            last = len(order) - 1
            return change(self.matrix, order, rng.integers(last), rng.integers(last))

        @annealer.kernel
        def commit(self, order, move):
            apply(order, move[0], move[1])

    return Pairs(matrix=matrix)


def fused_loop(change, apply):
    """One function with its generator in registers, and the driver's ways of saving work."""
    change, apply = (numba.njit(f, inline="always") for f in (change, apply))

    @numba.njit(inline="always")
    def draw(words):
        a, b, c, counter = words
        word = a + b + counter
        rotated = (c << np.uint64(24)) | (c >> np.uint64(40))
        words = (
            b ^ (b >> np.uint64(11)),
            c + (c << np.uint64(3)),
            rotated + word,
            counter + np.uint64(1),
        )
        return np.int64(word >> np.uint64(11)) * 2.0**-53, words

    @numba.njit(error_model="numpy")
    def anneal(matrix, order, energy, hot, cold, seed):
        words = seed[0], seed[1], seed[2], seed[3]
        best, best_energy, last = order.copy(), energy, len(order) - 1
        for stage in range(STAGES):
            temperature = hot * (cold / hot) ** (stage / (STAGES - 1))
            for _ in range(STEPS // STAGES):
                u, words = draw(words)
                v, words = draw(words)
                delta, (i, j) = change(matrix, order, int(u * last), int(v * last))
                if delta > 0:
                    if delta >= 40 * temperature:
                        continue
                    u, words = draw(words)
                    if u >= math.exp(-delta / temperature):
                        continue
                    if energy < best_energy:
                        best[:], best_energy = order, energy
                apply(order, i, j)
                energy += delta
        return min(energy, best_energy)

    return anneal


def compare(name, matrix, change, apply, energy):
    problem, fused = problem_of(matrix, change, apply, energy), fused_loop(change, apply)
    result = annealer.solve(problem, steps=STEPS, seed=1)
    hot, cold = result.config["schedule"]["start"], result.config["schedule"]["end"]
    start = np.random.default_rng(1).permutation(len(matrix))
    seed = np.random.SFC64(1).state["state"]["state"]

    def by_hand():
        return fused(matrix, start.copy(), energy(matrix, start), hot, cold, seed)

    theirs = by_hand()
    driver, hand = math.inf, math.inf
    for _ in range(7):  # interleaved, so that both meet the same noise
        driver = min(driver, fastest(lambda: annealer.solve(problem, steps=STEPS, seed=1), 1))
        hand = min(hand, fastest(by_hand, 1))
    print(
        f"{name}: driver {driver / STEPS * 1e9:.1f} ns a step (energy {result.energy:.3f}), "
        f"by hand {hand / STEPS * 1e9:.1f} ns (energy {theirs:.3f})"
    )
    verdict(f"{name}, driver / by hand", driver / hand, at_most=1.2)


def main():
    rng = np.random.default_rng(0)
    points = rng.random((200, 2))
    distance = np.linalg.norm(points[:, None] - points, axis=2)
    compare("2-opt", distance, two_opt_change, reverse, lambda d, o: d[np.roll(o, 1), o].sum())
    cost = rng.random((200, 200))
    compare("assignment", cost, swap_change, swap, lambda c, o: c[np.arange(len(o)), o].sum())


if __name__ == "__main__":
    main()
