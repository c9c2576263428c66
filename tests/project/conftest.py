import pytest
from workspace import BUILD, run


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installed copy of the build, moved afterwards to show that it holds no fixed path."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "prefix")
