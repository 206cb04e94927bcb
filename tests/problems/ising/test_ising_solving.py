"""Ground states, in each problem's own terms, and the vector kernels beneath them."""

import itertools
import json

import networkx
import numpy as np
import pytest
from scipy import sparse, stats

import annealer
from annealer_problems.ising import Ising, MaxCut, Qubo


def solve(problem, **settings):
    return annealer.solve(problem, **{"sweeps": 300, "seed": 1, "workers": 1} | settings)


def triangle(size, draw):
    return np.triu(draw(np.random.default_rng(size), (size, size)), 1)


def signs(rng, shape):
    return rng.integers(-1, 2, shape)


def normal(rng, shape):
    return rng.normal(size=shape)


def large(rng, shape):
    return rng.integers(-999, 999, shape)


def huge(rng, shape):
    return rng.integers(-(2**40), 2**40, shape)


@pytest.mark.parametrize("draw", [signs, large, huge, normal])
@pytest.mark.parametrize("replicas", ["auto", 70])
def test_the_vector_kernel_finds_ground_states(truth, draw, replicas):
    couplings, fields = triangle(14, draw), draw(np.random.default_rng(0), 14)
    result = solve(Ising(graph=couplings, field=fields), replicas=replicas)
    model = truth(couplings, fields)
    assert result.engine == "vector"
    usual = 64 if draw is signs else 16
    assert result.steps == 300 * 14 * (usual if replicas == "auto" else replicas)
    assert result.energy == pytest.approx(model.ground(), rel=1e-12)
    assert result.energy == pytest.approx(model.energy(result.solution), rel=1e-12)


@pytest.mark.parametrize("leaves", [127, 128, 32767, 32768])
def test_a_local_field_at_the_edge_of_a_type_does_not_overflow(leaves):
    weights = [(0, 1, 1), (0, 2, 1), (0, 3, leaves - 2)] if leaves > 200 else None
    star = weights or [(0, leaf + 1) for leaf in range(leaves)]
    assert solve(MaxCut(graph=star)).objective == leaves


def test_a_dense_model_gives_up_its_planted_state(truth):
    rng = np.random.default_rng(0)
    planted = rng.choice([-1, 1], 150)
    couplings = np.outer(planted, planted) * np.triu(rng.random((150, 150)), 1)
    result = solve(Ising(graph=couplings, field=0.1 * planted))
    assert result.solution.tolist() == planted.tolist()
    assert result.energy == pytest.approx(truth(couplings, 0.1 * planted).energy(planted))


@pytest.mark.parametrize("kind", ["sparse", "dense"])
def test_replicas_at_one_temperature_follow_gibbs(kind):
    """Free spins in a field, so that an acceptance rule that is too eager or too shy fails."""
    couplings = triangle(128, normal) * (1e-9 if kind == "dense" else 0)
    problem = Ising(graph=couplings, field=np.linspace(0.1, 2, 128))
    schedule = {"start": 1.5, "end": 1.5}
    energies = solve(problem, schedule=schedule, sweeps=20_000).trace.energy[10:]
    expected = -np.sum(problem.field * np.tanh(problem.field / 1.5))
    assert abs(energies.mean() - expected) < 4 * stats.sem(energies) < 2


def test_a_ring_does_not_flip_in_lockstep(truth):
    schedule = {"start": 2.0, "end": 2.0}
    energies = solve(Ising(lattice=[6]), schedule=schedule, sweeps=100_000).trace.energy
    expected = 6 * truth.of_lattice([6]).observables(2.0)["energy_per_spin"]
    assert abs(energies.mean() - expected) < 4 * stats.sem(energies) < 0.6


@pytest.mark.parametrize("replicas", ["auto", 1])
@pytest.mark.parametrize(
    "settings",
    [{"lattice": [3, 5], "coupling": -1}, {"lattice": [2, 2, 3], "periodic": False, "field": -1}],
)
def test_lattices_reach_their_ground_states(truth, settings, replicas):
    result = solve(Ising(**settings), replicas=replicas)
    assert result.solution.shape == tuple(settings["lattice"])
    assert result.energy == truth.of_lattice(**settings).ground()


def test_the_single_flip_and_the_interpreter_take_the_ordinary_loop(truth):
    couplings = triangle(10, signs)
    compiled = solve(Ising(graph=couplings, move="single"))
    interpreted = solve(Ising(graph=couplings), interpret=True)
    assert (compiled.engine, interpreted.engine) == ("compiled", "interpreted")
    assert compiled.energy == interpreted.energy == truth(couplings).ground()


def test_maxcut_reports_the_cut_by_the_graphs_own_labels():
    graph = networkx.relabel_nodes(networkx.petersen_graph(), lambda node: f"n{node}")
    graph.add_edge("n0", "n0")
    graph.add_node("alone")
    result = solve(MaxCut(graph=graph), target=12)
    side = [node for node, spin in result.solution.items() if spin == 1]
    assert result.solution.keys() == set(graph)
    assert result.objective == -result.energy == networkx.cut_size(graph, side) == 12
    assert (result.objective_name, result.stop_reason) == ("cut", "target")


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, sparse.coo_matrix, "dict"])
def test_a_qubo_is_x_q_x_in_every_form(form, maximize):
    matrix = normal(np.random.default_rng(3), (8, 8))
    values = [x @ matrix @ x for x in map(np.array, itertools.product((0, 1), repeat=8))]
    given = dict(np.ndenumerate(matrix)) if form == "dict" else form(matrix)
    result = solve(Qubo(matrix=given, maximize=maximize))
    bits = np.array([result.solution[index] for index in range(8)])
    assert result.objective == pytest.approx(max(values) if maximize else min(values))
    assert result.objective == pytest.approx(bits @ matrix @ bits)


def test_published_optima_are_reached(data):
    assert solve(MaxCut(file=data / "gset/G1.txt"), sweeps=1000).objective == 11624
    assert solve(Qubo(file=data / "qubo/bqp250_1.qubo", maximize=True)).objective == 45607
    assert solve(data / "qubo/smallestTest.qubo").objective == pytest.approx(-2.5)


def test_tiny_fields_without_couplings():
    fields = np.resize([0.001, -0.001], 100)
    result = annealer.solve(Ising(graph=np.zeros((100, 100)), field=fields), seed=1)
    assert result.energy == pytest.approx(-0.1)


def ends(problem):
    schedule = solve(problem, sweeps=0).config["schedule"]
    return np.array([schedule["start"], schedule["end"]])


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_scale_of_the_energy_changes_nothing(scale):
    couplings = triangle(60, signs)
    plain, scaled = solve(Ising(graph=couplings)), solve(Ising(graph=couplings * scale))
    assert scaled.energy == pytest.approx(plain.energy * scale)
    assert ends(Ising(graph=couplings * scale)) == pytest.approx(
        ends(Ising(graph=couplings)) * scale
    )


def test_spins_and_bits_get_the_same_temperatures():
    couplings, fields = triangle(30, normal), np.linspace(-1, 1, 30)
    linear = 2 * (couplings + couplings.T).sum(axis=1) - 2 * fields
    bits = Qubo(matrix=np.diag(linear) - 4 * couplings)
    assert ends(bits) == pytest.approx(ends(Ising(graph=couplings, field=fields)))


def test_the_smallest_coupling_does_not_set_the_cold_end():
    couplings = triangle(100, normal)
    couplings[0, 1:9] = 1e-12
    hot, cold = ends(Ising(graph=couplings))
    assert 4 < hot / cold < 1000


def test_a_flat_energy_is_solved():
    assert solve(Ising(graph=np.zeros((3, 3)))).energy == 0


def test_a_saved_solution_is_a_start_and_is_not_changed(tmp_path):
    problem = MaxCut(graph=[(1, 2), (2, 3), (3, 1), (3, 4)])
    saved = json.loads(solve(problem).to_json())["solution"]
    assert solve(problem, start=saved, sweeps=0).solution == {int(k): v for k, v in saved.items()}
    with pytest.raises(annealer.InputError, match="only -1 and 1, not 0"):
        solve(problem, start=saved | {"1": 0})
    with pytest.raises(annealer.InputError, match="no value for 2"):
        solve(problem, start={1: 1})


def test_a_model_built_for_solving_is_rebuilt_for_sampling():
    built = Ising(lattice=[4, 4]).build("solve").build("sample")
    assert type(built.vectorize(1)) is type(Ising(lattice=[4, 4]).build("sample").vectorize(1))
    assert built.vectorize(1).sampling


def test_a_few_spins_list_their_states_and_flips():
    model = Ising(lattice=[3]).build("converge")
    assert model.vectorize(None) is None
    assert len({tuple(state) for state in model.list_states()}) == 8
    moves = {tuple(state): p for state, p in model.list_moves(np.ones(3, np.int8))}
    assert moves == {(-1, 1, 1): 1 / 3, (1, -1, 1): 1 / 3, (1, 1, -1): 1 / 3}


def test_the_plugin_checks_pass():
    annealer.assert_valid(Ising(graph=triangle(6, signs), field=1))


@pytest.mark.parametrize(
    "problem",
    [Ising(lattice=[3, 4, 5]), Ising(lattice=[10]), MaxCut(graph=[("$a", "_b$"), ("_b$", 3)])],
)
def test_solutions_are_drawn(problem):
    from matplotlib.figure import Figure

    model, axes = problem.build("solve"), Figure().subplots()
    model.draw(model.initial(np.random.default_rng(0)), axes)
    axes.figure.draw_without_rendering()
    assert axes.images or [text.get_text() for text in axes.texts] == ["$a", "_b$", "3"]
