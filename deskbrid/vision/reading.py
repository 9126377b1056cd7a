"""Reading the screen's text. Pillow and the rest are loaded on first use."""

import threading
from typing import TYPE_CHECKING, NamedTuple

from deskbrid import waiting
from deskbrid.backends.ports import Capture
from deskbrid.protocol.geometry import rect
from deskbrid.protocol.records import Rect
from deskbrid.services import Service

if TYPE_CHECKING:
    from PIL.Image import Image

    from deskbrid.vision.recognition import Recogniser
    from deskbrid.vision.stills import Still
    from deskbrid.vision.text import Reading

_KEEP_SECONDS = 120
_KEPT_CAPTURES = 4
_KEPT_BYTES = 64 << 20


class _Recent(NamedTuple):
    still: "Still"
    request: tuple[Rect, str, int | None]
    reading: "Reading"


class ScreenReader(Service):
    """`vision.text.find_text` searches what it returns."""

    mechanism = "tesseract"

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._recogniser: Recogniser | None = None
        self._languages: list[str] = []
        #: Newest first.
        self._recent: list[_Recent] = []
        self._unused = waiting.Lull(_KEEP_SECONDS, self._forget)

    def check(self) -> None:
        from deskbrid.vision import tesseract

        tesseract.require()

    def describe(self) -> str:
        """For system.health."""
        self._languages = []
        self.check_language("eng")
        return f"tesseract, with {', '.join(self._languages)}"

    def read(
        self, capture: Capture, region: Rect, *, language: str = "eng", psm: int | None = None
    ) -> "Reading":
        """The region lies within the monitors' bounds. Boxes are in desktop coordinates."""
        from deskbrid.vision import images, stills

        recogniser, request = self._ready_for(language), (region, language, psm)
        with capture.capture(region) as frame:
            for recent in self._recent:
                if recent.request == request and recent.still.is_copy_of(frame):
                    return recent.reading
            still = stills.keep(frame, region)
        reading = recogniser.read(images.to_image(still.frame), region, language, psm)
        with self._lock:
            kept = [recent for recent in self._recent if recent.request != request]
            kept = [_Recent(still, request, reading), *kept][:_KEPT_CAPTURES]
            while sum(len(recent.still.data) for recent in kept) > _KEPT_BYTES:
                kept.pop()
            self._recent = kept
        return reading

    def read_image(
        self, image: "Image", *, language: str = "eng", psm: int | None = None
    ) -> "Reading":
        """Boxes are in the pixels of the image, which is RGB."""
        return self._ready_for(language).read(image, rect(0, 0, *image.size), language, psm)

    def check_language(self, language: str) -> None:
        """Only names that tesseract itself lists are ever handed to it."""
        from deskbrid.vision import tesseract

        self.check()
        names = language.split("+")
        if not set(names) <= set(self._languages):
            self._languages = installed = tesseract.installed_languages()
            for name in names:
                if name not in installed:
                    raise tesseract.missing_language(name, installed)

    def _ready_for(self, language: str) -> "Recogniser":
        from deskbrid.vision.recognition import Recogniser

        self.check_language(language)
        self._unused.poke()
        with self._lock:
            self._recogniser = self._recogniser or Recogniser()
            return self._recogniser

    def _forget(self) -> None:
        with self._lock:
            self._recent = []
            if self._recogniser:
                self._recogniser.forget()
