import pytest


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    """Save text or bytes and return the path. One folder a module lets hypothesis share it."""
    folder = tmp_path_factory.mktemp("files")

    def save(content, name="data.csv"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
