import itertools

import numpy as np
import pytest
from annealer_qap import Qap

import annealer


def instance(folder, flow, distance):
    numbers = [len(flow), *np.ravel(flow), *np.ravel(distance)]
    (file := folder / "small.dat").write_text(" ".join(map(str, numbers)))
    return Qap(file=file)


@pytest.mark.parametrize("symmetric", [(), (0,), (1,), (0, 1)])
def test_it_finds_the_optimum_of_enumeration(tmp_path, symmetric):
    matrices = np.random.default_rng(1).integers(-3, 20, (2, 6, 6))
    for index in symmetric:
        matrices[index] += matrices[index].T
    flow, distance = matrices

    def cost(site):
        return sum(flow[i, j] * distance[site[i], site[j]] for i in range(6) for j in range(6))

    result = annealer.solve(instance(tmp_path, flow, distance), steps=50_000, seed=1)
    optimum = min(map(cost, itertools.permutations(range(6))))
    assert result.objective == cost(result.solution) == optimum


def test_it_keeps_the_contract(tmp_path):
    annealer.assert_valid(instance(tmp_path, *np.random.default_rng(2).integers(0, 9, (2, 4, 4))))


def test_numbers_too_large_for_32_bits_stay_exact(tmp_path):
    flow, distance = np.random.default_rng(3).integers(0, 10**6, (2, 5, 5))
    built = instance(tmp_path, flow, distance).build("sample")
    layout = built.initial(np.random.default_rng(0))
    before, change = built.energy(layout), built.change(layout, 1, 3)
    built.commit(layout, (1, 3))
    assert built.energy(layout) - before == change


def test_a_truncated_file_is_refused(tmp_path):
    (file := tmp_path / "short.dat").write_text("2\n0 1\n1 0\n0 3\n")
    with pytest.raises(annealer.InputError, match=r"short.dat:4: expected 9 numbers"):
        annealer.solve(Qap(file=file))
