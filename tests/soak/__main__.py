"""`make soak [SEED=1] [REQUESTS=1000000] [ONLY=sway]`. The desktops share the requests."""

import sys
import time

from tests.rigs.wayland import SwayDesktop
from tests.rigs.x11 import X11Desktop
from tests.soak.rounds import Soak


class SwayAlone(SwayDesktop):
    # While it is dead, the display that its Xwayland had may go to someone else's X server.
    more_config = "xwayland disable\n"


DESKTOPS = {"openbox": X11Desktop, "sway": SwayAlone}

seed, requests, *chosen = sys.argv[1:]
chosen, faults = chosen or list(DESKTOPS), []
for name in chosen:
    print(f"\n{name}, seed {seed}", flush=True)
    began = time.monotonic()
    with DESKTOPS[name]() as desktop:
        soak = Soak(desktop, seed)
        record, daemon = soak.record, soak.stage.daemon
        try:
            soak.run(int(requests) // len(chosen))
        finally:
            if traceback := daemon.log.partition("Traceback")[2]:
                record.fault("the daemon logged a traceback", traceback)
    print(
        f"{record.requests:,} requests in {time.monotonic() - began:.0f} s. "
        f"{record.excused:,} errands failed for a disturbed server, "
        f"and {record.crowded_out:,} timed out in the crowd."
    )
    faults += [f"{name}: {kind} ({count})" for kind, count in record.faults.items()]
print("", *faults or ["No fault."], sep="\n")
sys.exit(bool(faults))
