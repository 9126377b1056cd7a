"""`python -m tests.recording [SCENE...]` records these scenes again, or all of them."""

import json
import sys

import deskbrid.actions  # noqa: F401 - fills ACTIONS
from deskbrid.protocol.action import ACTIONS
from tests.recording.recorder import FILE, play, recorded
from tests.recording.scenes import SCENES

exchanges = recorded()
for scene in sys.argv[1:] or SCENES:
    exchanges.update(play(SCENES[scene]))
lines = (f"{json.dumps(n)}: {json.dumps(exchanges[n])}" for n in sorted(ACTIONS) if n in exchanges)
FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
if missing := sorted(ACTIONS.keys() - exchanges.keys()):
    sys.exit(f"No scene in tests/recording/scenes.py has: {' '.join(missing)}")
