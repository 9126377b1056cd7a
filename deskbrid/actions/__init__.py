"""The handlers, one module a domain. Importing this package makes their names known."""

import importlib
import pkgutil

from deskbrid.generated.homes import ACTION_HOMES, CONDITION_HOMES
from deskbrid.protocol.action import ACTIONS, CONDITIONS

ACTIONS.homes.update(ACTION_HOMES)
CONDITIONS.homes.update(CONDITION_HOMES)


def discover() -> None:
    """Load every module, and so learn the names that `make generate` has yet to record."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    for table in (ACTIONS, CONDITIONS):
        table.homes = {n: each.handler.__module__ for n, each in sorted(table.declared.items())}
