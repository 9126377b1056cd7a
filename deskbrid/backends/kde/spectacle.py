"""Pixels from Spectacle, which has a grant of its own."""

import contextlib
import os
from collections.abc import Iterator, Mapping

from deskbrid import locations
from deskbrid.backends.ports import Capture, Frame, Monitors
from deskbrid.host import programs
from deskbrid.protocol.errors import BackendError
from deskbrid.protocol.geometry import bounds
from deskbrid.protocol.records import Rect

_PATIENCE = 20


class SpectacleCapture(Capture):
    mechanism = "Spectacle"

    def __init__(self, environment: Mapping[str, str], monitors: Monitors, why: str) -> None:
        self._environment, self._monitors = environment, monitors
        self.degraded = f"Each screenshot starts Spectacle, which is slow. {why}"

    @contextlib.contextmanager
    def capture(self, region: Rect) -> Iterator[Frame]:
        import tempfile

        from PIL import Image

        from deskbrid.backends.kde.cutting import cut

        whole = bounds(each for each in self._monitors.monitors() if each["enabled"])
        with tempfile.TemporaryDirectory(dir=locations.runtime_folder()) as folder:
            path = os.path.join(folder, "screen.bmp")
            # The user's own settings could add the pointer, or copy the picture.
            settings = {"XDG_CONFIG_HOME": folder, "QT_QPA_PLATFORM": "wayland"}
            programs.run(
                ["spectacle", "--new-instance", "--background", "--nonotify", "-f", "-o", path],
                {**self._environment, **settings},
                patience=_PATIENCE,
            )
            try:
                with Image.open(path) as screen:
                    size, pixels = screen.size, screen.convert("RGBX").tobytes()
            except OSError:
                raise BackendError(f"Spectacle saved no picture. {self.degraded}") from None
        yield cut(Frame(*size, size[0] * 4, "RGBX", memoryview(pixels)), whole, region)
