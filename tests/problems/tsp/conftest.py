import numpy as np
import pytest

from annealer_problems.tsp import Tsp
from annealer_problems.tsp.metric import distances


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    """Save text or bytes and return the path. One folder a module lets hypothesis share it."""
    folder = tmp_path_factory.mktemp("tsp")

    def save(content, name="cities.csv"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def read():
    """The labels that the settings give, and all the distances, with inf for a missing edge."""

    def read(**settings):
        instance = Tsp(**settings).build("sample").route.instance
        starts, ends = np.indices((len(instance), len(instance)))
        table = distances(instance.metric, starts.ravel(), ends.ravel()).reshape(starts.shape)
        table[table == instance.missing] = np.inf
        np.fill_diagonal(table, 0)
        return list(instance.labels), table.tolist()

    return read
