import doctest
from importlib import import_module

import pytest

PARTS = ["editing", "formats", "header", "status"]


@pytest.mark.parametrize("package", ["knowledge", "records", *(f"records.{p}" for p in PARTS)])
def test_the_example_that_opens_a_package_runs(package):
    result = doctest.testmod(import_module(f"kontext.domain.{package}"))
    assert result.attempted and not result.failed
