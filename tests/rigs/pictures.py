"""Finding things in a picture of the screen."""

from functools import reduce

from PIL import Image, ImageChops

RED, BLUE = (255, 0, 0), (0, 0, 255)


def _as_rect(box):
    return box and {"x": box[0], "y": box[1], "width": box[2] - box[0], "height": box[3] - box[1]}


def differing_box(first, second):
    return _as_rect(ImageChops.difference(first.convert("RGB"), second.convert("RGB")).getbbox())


def box_of(image, color):
    """The bounds of all pixels of exactly this colour, or None."""
    distance = ImageChops.difference(image.convert("RGB"), Image.new("RGB", image.size, color))
    return _as_rect(reduce(ImageChops.lighter, distance.split()).point(lambda v: v == 0).getbbox())


def centre(box):
    return box["x"] + box["width"] // 2, box["y"] + box["height"] // 2


def painted_box(image):
    """The bounds of whatever lies on the black of an empty desktop."""
    # The far corner is where a rig parks a pointer that it cannot hide.
    return _as_rect(image.convert("RGB").crop((0, 0, image.width - 8, image.height - 8)).getbbox())
