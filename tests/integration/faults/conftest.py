import pytest

from tests.integration.faults.shop import build_shop, copy_of


@pytest.fixture(scope="session")
def pristine_shop(tmp_path_factory, private_environment):
    return build_shop(tmp_path_factory.mktemp("pristine").resolve())


@pytest.fixture
def shop(pristine_shop, tmp_path):
    return copy_of(pristine_shop, tmp_path.resolve() / "shop")
