"""Reading the text in a picture, and comparing two pictures."""

from typing import Annotated, NotRequired, TypedDict

from deskbrid.actions.common import MonitorName, Overwrite, Region, WindowId
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Capture, Visibility
from deskbrid.control.targets import check_target, find_target
from deskbrid.host.files import write_atomically
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.geometry import bounds
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.records import Rect
from deskbrid.vision.reading import ScreenReader


class OcrWord(Rect):
    """A word and its box. confidence runs from 0 to 100."""

    text: str
    confidence: float


class OcrText(TypedDict):
    text: str
    confidence: float
    words: NotRequired[list[OcrWord]]
    covered: NotRequired[bool]


class ImageDifference(TypedDict):
    changed: bool
    changed_pixels: int
    percent_changed: float
    bounding_box: Rect | None
    diff_path: NotRequired[str]


@action(
    "screenshot.ocr",
    effect="read",
    example={"window_id": "focused"},
    modules=("PIL",),
    check=lambda **given: check_target("path", **given),
    instead_of_desktop="path",
)
def ocr(
    desktop: Desktop,
    capture: Capture,
    reader: ScreenReader,
    /,
    *,
    monitor: MonitorName | None = None,
    region: Region | None = None,
    window_id: WindowId | None = None,
    path: Annotated[
        str | None, Param("An image file to read instead", "path", implies="files.read")
    ] = None,
    language: Annotated[str, Param("A tesseract language, or several, as in eng+deu")] = "eng",
    psm: Annotated[
        int | None,
        Param("Have tesseract divide the picture, in this page segmentation mode", range=(3, 13)),
    ] = None,
    bounding_boxes: Annotated[bool, Param("List each word with its box")] = True,
) -> OcrText:
    """Read the text on the desktop, a monitor, a region or a window, or in an image file.

    text is in reading order, pane by pane. Boxes are in desktop coordinates, or for a file in its
    pixels. For a window, covered says that something lay over it, and was read instead.
    """
    from deskbrid.vision import files

    window = None
    if path:
        reading = reader.read_image(files.opaque(files.load(path)), language=language, psm=psm)
    else:
        shown, _, window = find_target(desktop, monitor, region, window_id)
        is_covered = bool(window and desktop.part(Visibility).is_covered(window))
        reading = reader.read(capture, shown, language=language, psm=psm)
    result: OcrText = {"text": reading.text, "confidence": reading.confidence}
    if bounding_boxes:
        result["words"] = [
            {**word.box, "text": word.text, "confidence": word.confidence} for word in reading.words
        ]
    if window:
        result["covered"] = is_covered
    return result


def _check_diff(diff_path: str | None = None, **given: object) -> None:
    check_target("after_path", **given)
    if diff_path and not diff_path.lower().endswith(".png"):
        raise InvalidParams("diff_path is written as PNG. End its name in .png.")


@action(
    "screenshot.diff",
    effect="read",
    example={"before_path": "~/before.png"},
    modules=("PIL",),
    check=_check_diff,
    instead_of_desktop="after_path",
)
def diff(
    desktop: Desktop,
    capture: Capture,
    /,
    *,
    before_path: Annotated[str, Param("The earlier image", "path", implies="files.read")],
    after_path: Annotated[
        str | None,
        Param(
            "The later image; by default a capture", "path", implies="files.read", positional=True
        ),
    ] = None,
    monitor: MonitorName | None = None,
    region: Region | None = None,
    window_id: WindowId | None = None,
    tolerance: Annotated[
        int, Param("How far each of a pixel's colours may differ", range=(0, 255))
    ] = 0,
    diff_path: Annotated[
        str | None, Param("A PNG to write, with changes in red", "path", implies="files.write")
    ] = None,
    overwrite: Overwrite = False,
) -> ImageDifference:
    """Compare an image with another, or with the desktop, a monitor, a region or a window now.

    Both must have the same size. bounding_box is in desktop coordinates, or for two files in
    their pixels, and null if nothing changed.
    """
    from concurrent.futures import ThreadPoolExecutor

    from deskbrid.vision import difference, files, images

    with ThreadPoolExecutor(1, "decode") as meanwhile:
        loading, shown = meanwhile.submit(files.load, before_path), None
        if after_path:
            after = files.load(after_path)
        else:
            shown = find_target(desktop, monitor, region, window_id).region
            with capture.capture(shown) as frame:
                after = images.to_image(frame)
        before = loading.result()
    if before.size != after.size:
        raise InvalidParams(
            f"{before_path} is {before.width}x{before.height}, but {after_path or 'the capture'} "
            f"is {after.width}x{after.height}. Take both of the same target, without max_size.",
            before=before.size,
            after=after.size,
        )
    changes = difference.compare(before, after, tolerance)
    count = sum(change.pixels for change in changes)
    box = bounds(change.box for change in changes) if changes else None
    result: ImageDifference = {
        "changed": bool(changes),
        "changed_pixels": count,
        "percent_changed": 100 * count / (after.width * after.height),
        "bounding_box": images.on_desktop(box, after.size, shown) if box and shown else box,
    }
    if diff_path:
        try:
            picture = difference.as_png(after, changes)
            write_atomically(diff_path, picture, overwrite=overwrite, mode=0o600, durable=False)
        except FileExistsError:
            raise InvalidParams(f"{diff_path} exists. Pass overwrite to replace it.") from None
        result["diff_path"] = diff_path
    return result
