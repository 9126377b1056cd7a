"""A caller's image file, as a viewer would show it. Importing this loads Pillow."""

import io
import os
import warnings

from PIL import Image, ImageOps, UnidentifiedImageError

from deskbrid.host.files import trying_to
from deskbrid.host.filesystem.reading import open_regular, read_up_to
from deskbrid.protocol import limits
from deskbrid.protocol.errors import DeskbridError, InvalidParams
from deskbrid.protocol.parameters import SIZE_RANGE

# Not all that Pillow knows: for some formats it runs other programs.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "TIFF", "WEBP")
_ORIENTATION = 0x0112
_BACKDROPS = (255, 0, 128)

# Our own limit is lower, and is an error.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def load(path: str) -> Image.Image:
    """Upright and with 8 bits a colour: RGB, or RGBA if it can be transparent."""
    with trying_to(f"read {path}"), open_regular(path) as file:
        if (size := os.fstat(file.fileno()).st_size) > limits.IMAGE_BYTES:
            raise _too_large(path, f"{limits.IMAGE_BYTES // limits.MIB} MiB")
        content = read_up_to(file, size)
    try:
        return _decoded(content, path)
    except Image.DecompressionBombError:
        raise _too_large(path) from None
    except UnidentifiedImageError:
        kinds = ", ".join(_FORMATS)
        raise InvalidParams(f"{path} is not an image. Name a file of the types {kinds}.") from None
    except DeskbridError:
        raise
    # Decoders answer damage with every kind of exception.
    except Exception as error:
        raise InvalidParams(f"{path} is damaged: {error}. Save the image again.") from None


def _too_large(path: str, limit: str = "") -> InvalidParams:
    limit = limit or f"{limits.IMAGE_PIXELS:,} pixels and {SIZE_RANGE[1]:,} a side"
    return InvalidParams(f"{path} is larger than the limit of {limit}. Crop or shrink it.")


def _decoded(content: bytes, path: str) -> Image.Image:
    image: Image.Image = Image.open(io.BytesIO(content), formats=_FORMATS)
    if image.width * image.height > limits.IMAGE_PIXELS or max(image.size) > SIZE_RANGE[1]:
        raise _too_large(path)
    image.load()
    # Pillow turns a TIFF by itself.
    if image.format != "TIFF" and image.getexif().get(_ORIENTATION, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode == "F" or (image.mode == "I" and content.startswith((b"II", b"MM"))):
        raise InvalidParams(f"{path} holds measurements, not colours. Convert it to PNG.")
    if image.mode.startswith("I"):
        return _from_deep_grey(image)
    mode = "RGBA" if image.mode.endswith(("A", "a")) or "transparency" in image.info else "RGB"
    return image if image.mode == mode else image.convert(mode)


def _from_deep_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion turns everything above 255 of 65535 white."""
    levels, values = image.convert("I"), range(1 << 16)
    colours = levels.point([value >> 8 for value in values], "L").convert("RGB")
    if (clear := image.info.get("transparency")) is not None:
        colours.info.clear()
        colours.putalpha(levels.point([255 * (value != clear) for value in values], "L"))
    return colours


def opaque(image: Image.Image) -> Image.Image:
    """On the backdrop that hides least of it: white text on nothing needs a dark one."""
    if image.mode == "RGB":
        return image
    alpha = image.getchannel("A")
    counts = image.convert("L").histogram(alpha)
    grey = min(_BACKDROPS, key=lambda level: sum(counts[max(0, level - 60) : level + 60]))
    flat = Image.new("RGB", image.size, (grey, grey, grey))
    flat.paste(image, mask=alpha)
    return flat
