"""What the tests fetch or build once, and keep under ~/.cache."""

import fcntl
import hashlib
import os
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "deskbrid-tests"


def kept(name, recipe, fill):
    """A folder that `fill` has filled, again whenever the text of the recipe changes."""
    folder = CACHE / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "filled").open("a") as done:
        fcntl.flock(done, fcntl.LOCK_EX)
        if not os.fstat(done.fileno()).st_size:
            fill(folder)
            done.write("yes")
    return folder
