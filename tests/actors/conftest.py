import pytest

from hyperpact.actors.runtime import connect


@pytest.fixture(scope="module")
def local_ray():
    """One local Ray for the tests of a file. Their jobs share it when they ask for `ray="local"`."""
    with connect("local"):
        yield
