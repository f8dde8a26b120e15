import pytest
from launching import SCRIPTS
from support import python


@pytest.fixture(scope="session")
def digest():
    """What the search prints in one process, with no map."""
    return python(SCRIPTS / "search.py", "alone").stdout.split()[0]
