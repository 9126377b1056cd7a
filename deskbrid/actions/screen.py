"""Screenshots and colours."""

import base64
import os
from typing import Annotated, Literal, NotRequired, TypedDict

from deskbrid.actions.common import MonitorName, Overwrite, Region, WindowId, X, Y
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Capture, Monitors, Visibility
from deskbrid.control.targets import check_target, find_target, on_screen
from deskbrid.host.files import write_atomically
from deskbrid.protocol import limits
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.geometry import rect
from deskbrid.protocol.parameters import SIZE_RANGE, Param
from deskbrid.protocol.records import Rect
from deskbrid.services import Services
from deskbrid.ui.service import Accessibility
from deskbrid.vision.screenshots import Screenshots, View

Format = Literal["png", "jpeg"]
_FORMAT_OF_SUFFIX: dict[str, Format] = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg"}
_OTHER_IMAGE_SUFFIXES = (".gif", ".bmp", ".webp", ".tif", ".tiff", ".avif", ".ppm", ".pdf", ".svg")


class Screenshot(TypedDict):
    screenshot_id: str
    path: str
    width: int
    height: int
    format: Format
    region: Rect
    scale: float
    clipped: bool
    covered: NotRequired[bool]
    marks: NotRequired[list[str]]
    data: NotRequired[str]


class Color(TypedDict):
    red: int
    green: int
    blue: int
    hex: str


def _format_for(output: str | None, chosen: Format | None) -> Format:
    suffix = os.path.splitext(output or "")[1].lower()
    implied = _FORMAT_OF_SUFFIX.get(suffix)
    if suffix in _OTHER_IMAGE_SUFFIXES or (chosen and implied and chosen != implied):
        raise InvalidParams(f"output ends in {suffix}, but the image is {chosen or 'png or jpeg'}.")
    return chosen or implied or "png"


def _check_request(
    output: str | None = None, format: Format | None = None, **given: object
) -> None:
    check_target(**given)
    if output and output.endswith("/"):
        raise InvalidParams("output names a folder. Add a file name.")
    _format_for(output, format)


@action(
    "screenshot", effect="read", example={"max_size": 1280}, modules=("PIL",), check=_check_request
)
def screenshot(
    desktop: Desktop,
    capture: Capture,
    shots: Screenshots,
    services: Services,
    /,
    *,
    monitor: MonitorName | None = None,
    region: Region | None = None,
    window_id: WindowId | None = None,
    output: Annotated[str | None, Param("The file to write", "path", implies="files.write")] = None,
    overwrite: Overwrite = False,
    format: Annotated[Format | None, Param("By default as output ends, or png")] = None,
    max_size: Annotated[
        int | None, Param("Shrink the longer side to this many pixels", range=SIZE_RANGE)
    ] = None,
    max_bytes: Annotated[
        int | None,
        Param(
            "Fit the file into this many bytes: as jpeg if no format is set, then by shrinking",
            range=(4096, limits.SCREENSHOT_BYTES),
        ),
    ] = None,
    inline: Annotated[bool, Param("Also return the image, as data in base64")] = False,
    marks: Annotated[
        bool, Param("Draw the ref of each control, for ui actions", implies="ui.snapshot")
    ] = False,
) -> Screenshot:
    """Capture the desktop, a monitor, a region or a window.

    region in the reply is what the image shows, and clipped says that part of the target was off
    the screen. A desktop point is at image pixel (point - region's corner) x scale. For a window,
    covered says that something lay over it. Without output, the file goes to a private folder
    that keeps the newest 256 MiB until logout. marks covers the window given, or else the
    focused one, and the reply's marks describe each as ui.snapshot does.
    """
    from deskbrid.vision import encoding, images

    image_format = _format_for(output, format)
    shown, clipped, window = find_target(desktop, monitor, region, window_id)
    marked = None
    if marks:
        from deskbrid.ui.seeing.marks import Marks

        marked = Marks(desktop, services[Accessibility], window, shown)
    with capture.capture(shown) as frame:
        if marked:
            frame = marked.drawn_on(images.shrunk(frame, max_size))
        image = encoding.encode(frame, image_format, max_size)
        if max_bytes:
            image = encoding.within(max_bytes, image, frame, may_be_jpeg=not (format or output))
    screenshot_id = shots.remember(View(shown, image.width, image.height))
    try:
        if output:
            write_atomically(output, image.data, overwrite=overwrite, durable=False)
    except FileExistsError:
        raise InvalidParams(f"{output} exists. Pass overwrite to replace it.") from None
    result: Screenshot = {
        "screenshot_id": screenshot_id,
        "path": output or shots.keep(screenshot_id, image.format, image.data),
        "width": image.width,
        "height": image.height,
        "format": image.format,
        "region": shown,
        "scale": max(image.width, image.height) / max(shown["width"], shown["height"]),
        "clipped": clipped,
    }
    if window:
        result["covered"] = desktop.part(Visibility).is_covered(window)
    if marked:
        result["marks"] = marked.lines()
    if inline:
        result["data"] = base64.b64encode(image.data).decode()
    return result


@action("color.pick", effect="read", example={"x": 10, "y": 10}, modules=("PIL",))
def pick_color(capture: Capture, monitors: Monitors, /, *, x: X, y: Y) -> Color:
    """Get the colour of one pixel."""
    from deskbrid.vision import images

    with capture.capture(on_screen(monitors, rect(x, y, 1, 1))) as frame:
        rgb = images.to_image(frame).tobytes()[:3]
    return {"red": rgb[0], "green": rgb[1], "blue": rgb[2], "hex": f"#{rgb.hex()}"}
