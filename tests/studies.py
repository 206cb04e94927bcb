"""Small studies, and problems whose results a test can dictate."""

import numpy as np

import annealer
from annealer.study.records import Cell, Design, Record
from annealer.study.study import Study
from toys import PlainSpins, at, spins

COLD_AND_HOT = {"cold": {"schedule": at(0)}, "hot": {"schedule": at(1000)}}


def small(problem=None, **settings):
    """A study of a few milliseconds, in which 'cold' is clearly better."""
    defaults = {"variants": COLD_AND_HOT, "steps": 100, "runs": 8, "seed": 1, "workers": 1}
    return annealer.compare(problem or spins(PlainSpins), **defaults | settings)


def numbers(study):
    """Each run, without its time."""
    return [{key: value for key, value in row.items() if key != "seconds"} for row in study.rows()]


def column(study, name, variant=None):
    return [row[name] for row in study.rows() if variant in (None, row["variant"])]


class Lottery(annealer.Problem):
    """Each run stays at the normal number that it draws."""

    shift: float = 0.0

    def initial(self, rng):
        return [rng.normal()]

    def energy(self, state):
        return state[0] + self.shift

    def move(self, state, rng, scale):
        pass


def study_of(results, success=None):
    """A study with the given results: {variant: values}, or {instance: {variant: values}}."""
    instances = results if isinstance(next(iter(results.values())), dict) else {"": results}
    cells, outcomes = [], {}
    for instance, variants in instances.items():
        for variant, values in variants.items():
            key = f"{instance}/{variant}"
            names = {"variant": variant, "instance": instance, "key": key, "family": variant}
            rest = {"seed": 0, "engine": "", "maximize": False, "subject": "", "point": {}}
            cells.append(Cell(**names, **rest, runs=len(values), success=success, config={}))
            for run, value in enumerate(np.asarray(values, float).tolist()):
                outcomes[key, run] = _record(key, run, value)
    about = {"title": "", "seed": 0, "judge": "best", "objective_name": "energy", "versions": {}}
    return Study(Design(**about, plain_move="move: plain", cells=cells), outcomes)


def _record(key, run, value):
    values = dict.fromkeys(("energy", "final_energy", "objective", "final_objective"), value)
    cost = {"steps": 1, "seconds": 1.0, "stop_reason": "steps", "curve": None}
    return Record(key=key, run=run, feasible=True, final_feasible=True, **values, **cost)
