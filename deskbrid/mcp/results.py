"""The daemon's replies as tool results: JSON text of a bounded size, and images as images."""

import os
import threading
from typing import Any

from deskbrid.link import parsed
from deskbrid.mcp.requests import IMAGE_BYTES, IMAGE_SIDE, MOST_IMAGES
from deskbrid.protocol import codec, limits
from deskbrid.protocol.errors import InvalidParams, NotFound

#: Hosts cut a result at 25,000 tokens, and dense text takes a token for every two bytes.
TEXT_BYTES = 32_000
_KEPT_RESULTS, _KEPT_BYTES = 16, 64 * limits.MIB
#: The actions whose data can hold an image, or other replies.
_TO_TIDY = ("screenshot", "batch", "jobs.get", "jobs.cancel")

Result = dict[str, Any]


def _text(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


class Results:
    """Keeps what did not fit, since asking again is not always possible: a read can consume."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[str, memoryview] = {}

    def of_reply(self, line: bytearray, action: str) -> Result:
        # Most replies need only their envelope taken off, which is much faster than parsing.
        if action not in _TO_TIDY and (data := codec.bare_data(line)):
            return {"content": self._bounded(data)}
        reply = parsed(line)
        if reply["status"] == "ok":
            return self.of_data(reply["data"])
        return self.of_error(reply["error"])

    def of_error(self, error: dict[str, object]) -> Result:
        return {**self.of_data({"error": error}), "isError": True}

    def of_data(self, data: object) -> Result:
        shots: list[dict[str, Any]] = []
        _tidy(data, shots)
        images: list[dict[str, str]] = []
        for shot in reversed(shots):
            encoded = shot.pop("data")
            fits = len(encoded) * 3 // 4 <= IMAGE_BYTES + 2
            if fits and max(shot["width"], shot["height"]) <= IMAGE_SIDE:
                if len(images) < MOST_IMAGES:
                    kind = f"image/{shot['format']}"
                    images.insert(0, {"type": "image", "data": encoded, "mimeType": kind})
                    continue
                shot["not_shown"] = f"Only the last {MOST_IMAGES} images of a result are shown."
            else:
                shot["not_shown"] = "The image is too large. Take another screenshot."
        text = memoryview(codec.encode(data))[: -len("\n")]
        return {"content": [*self._bounded(text), *images]}

    def more(self, result_id: str, offset: int) -> Result:
        if not (whole := self._kept.get(result_id)):
            raise NotFound(f"Only the last {_KEPT_RESULTS} long results are kept. Ask again.")
        if not 0 <= offset < len(whole):
            raise InvalidParams(f"offset must be from 0 to {len(whole) - 1}.")
        return {"content": _page(result_id, whole, offset)}

    def _bounded(self, text: memoryview) -> list[dict[str, str]]:
        if len(text) <= TEXT_BYTES:
            return [_text(str(text, "utf-8"))]
        result_id = f"result-{os.urandom(6).hex()}"
        with self._lock:
            kept = self._kept
            while kept and (
                len(kept) >= _KEPT_RESULTS or sum(map(len, (text, *kept.values()))) > _KEPT_BYTES
            ):
                del kept[next(iter(kept))]
            kept[result_id] = text
        return _page(result_id, text, 0)


def _page(result_id: str, whole: memoryview, start: int) -> list[dict[str, str]]:
    end = start + TEXT_BYTES
    while end < len(whole) and whole[end] & 0xC0 == 0x80:
        end -= 1  # Not within a character.
    page = _text(str(whole[start:end], "utf-8", "ignore"))
    if end >= len(whole):
        return [page]
    rest = codec.to_json({"result_id": result_id, "offset": end})
    note = f"Cut at byte {end} of {len(whole)}. Ask for less, or call deskbrid_read_more {rest}"
    return [page, _text(note)]


def _tidy(value: object, shots: list[dict[str, Any]]) -> None:
    """Find the screenshots, and strip the envelopes of the replies within a batch or a job."""
    if isinstance(value, dict):
        if value.get("type") == "response" and "request_id" in value:
            del value["type"], value["request_id"]
        if value.keys() >= {"screenshot_id", "data", "width", "height", "format"}:
            shots.append(value)
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            _tidy(item, shots)
