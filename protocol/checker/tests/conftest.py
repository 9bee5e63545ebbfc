import shutil
from pathlib import Path

import pytest


@pytest.fixture
def protocol(tmp_path):
    """A copy of the pages and vectors that a test may damage."""
    return shutil.copytree(Path(__file__).parents[2], tmp_path / "protocol", ignore=shutil.ignore_patterns("checker"))
