"""Team knowledge in git, answered from the repository that owns the paths.

The names in `__all__` are the library. Each is imported when first used, so this import is cheap.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from kontext._version import __version__

if TYPE_CHECKING:
    from kontext.app.library import Workspace, open
    from kontext.app.topology import plan, route, snapshot
    from kontext.domain.refusals import Refusal
    from kontext.domain.routing.commit_order import Group
    from kontext.domain.routing.routes import Route
    from kontext.domain.routing.topology import Checkout, Declaration, Topology

__all__ = [
    "Checkout",
    "Declaration",
    "Group",
    "Refusal",
    "Route",
    "Topology",
    "Workspace",
    "__version__",
    "open",
    "plan",
    "route",
    "snapshot",
]

_HOMES = {
    "app.library": ("Workspace", "open"),
    "app.topology": ("plan", "route", "snapshot"),
    "domain.refusals": ("Refusal",),
    "domain.routing.commit_order": ("Group",),
    "domain.routing.routes": ("Route",),
    "domain.routing.topology": ("Checkout", "Declaration", "Topology"),
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"kontext.{module}"), name)
        raise AttributeError(f"module 'kontext' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
