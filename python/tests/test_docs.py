import doctest

from conftest import REPOSITORY


def test_the_manuals_examples_give_what_it_shows(monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    failed, attempted = doctest.testfile("docs/python.md", module_relative=False)
    assert failed == 0 < attempted
