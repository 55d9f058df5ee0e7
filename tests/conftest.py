import gc

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

TIERS = ("quick", "ci", "all")


def pytest_addoption(parser):
    about = "quick leaves out tests marked `slow` or `variant`, and ci only the latter."
    parser.addoption("--tier", choices=TIERS, help=f"{about} Default: quick, or all if named.")


def _tier_of(item):
    if item.get_closest_marker("variant"):
        return "all"
    return "ci" if item.get_closest_marker("slow") else "quick"


def pytest_collection_modifyitems(config, items):
    is_named = config.args_source is pytest.Config.ArgsSource.ARGS or config.option.keyword
    chosen = config.getoption("--tier") or ("all" if is_named else "quick")
    wanted = TIERS[: TIERS.index(chosen) + 1]
    config.hook.pytest_deselected(items=[item for item in items if _tier_of(item) not in wanted])
    items[:] = [item for item in items if _tier_of(item) in wanted]
    gc.freeze()  # or every collection walks all that the tests have imported
