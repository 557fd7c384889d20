import pytest
from databases import connect


@pytest.fixture
def db(tmp_path, monkeypatch):
    """A database with the extension, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    with connect() as connection:
        yield connection
