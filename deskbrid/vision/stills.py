"""A capture that outlives its frame, and whether two of them show the same."""

from dataclasses import dataclass, replace

from deskbrid.backends.ports import Capture, Frame
from deskbrid.protocol.records import Rect


@dataclass(frozen=True, eq=False)
class Still:
    region: Rect
    frame: Frame
    data: bytes

    def is_copy_of(self, frame: Frame) -> bool:
        """Byte for byte. It takes about a millisecond for a whole screen."""
        ours = self.frame
        same_shape = replace(ours, pixels=_NOTHING) == replace(frame, pixels=_NOTHING)
        # startswith is a memcmp, where == on a memoryview goes byte by byte.
        return same_shape and self.data.startswith(frame.pixels)

    def differs_from(self, other: "Still") -> bool:
        """Whether the place, the size or any pixel's colour is another."""
        if self.region != other.region:
            return True
        if self.is_copy_of(other.frame):
            return False
        from deskbrid.vision.images import to_image

        # A frame has bytes that are no colour, and apps leave anything in them.
        return to_image(self.frame) != to_image(other.frame)


_NOTHING = memoryview(b"")


def keep(frame: Frame, region: Rect) -> Still:
    data = bytes(frame.pixels)
    return Still(region, replace(frame, pixels=memoryview(data)), data)


def take_still(capture: Capture, region: Rect) -> Still:
    with capture.capture(region) as frame:
        return keep(frame, region)
