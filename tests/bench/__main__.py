"""`make bench [ONLY=x11]`: each piece of work beside the tool that a user would otherwise run."""

import importlib
import pkgutil
import sys

import tests.bench
from tests.bench.timing import Report

report = Report()
for found in pkgutil.iter_modules(tests.bench.__path__):
    if found.name != "__main__" and found.name in (sys.argv[1:] or [found.name]):
        module = importlib.import_module(f"tests.bench.{found.name}")
        if hasattr(module, "rows"):
            report.heading(found.name)
            module.rows(report)
print(f"\nMissed: {', '.join(report.missed)}" if report.missed else "\nEvery target is met.")
sys.exit(bool(report.missed))
