"""The tesseract program: its languages, and the words that it finds on pages."""

import contextlib
import importlib
import io
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from deskbrid import locations, waiting
from deskbrid.host import programs
from deskbrid.protocol.errors import BackendError, NotSupported, timed_out
from deskbrid.protocol.geometry import rect
from deskbrid.protocol.phrases import quote
from deskbrid.vision.text import Word

if TYPE_CHECKING:
    from PIL.Image import Image

# Its own threads only get in the way of running one process a core.
_ENVIRONMENT = {"OMP_THREAD_LIMIT": "1"}
# Pages come dark on light, so a second try in negative is wasted.
_OPTIONS = ("--dpi", "300", "-c", "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1")
_WORD_LEVEL = "5"
_LATE = "tesseract did not finish in time. Read less, or raise timeout_ms."

#: Gives each page's lines of words.
Read = Callable[[Sequence["Image"]], list[list[list[Word]]]]


def require() -> None:
    programs.require("tesseract", "tesseract-ocr")


def installed_languages() -> list[str]:
    require()
    listed = programs.run(["tesseract", "--list-langs"], {}, patience=10).splitlines()[1:]
    # That one finds a page's orientation, and reads nothing.
    return [name for name in listed if name != "osd"]


def missing_language(name: str, installed: list[str]) -> NotSupported:
    return NotSupported(
        f"tesseract has no language {quote(name)}; it has {', '.join(installed) or 'none'}. "
        "Install another by its three-letter code, as in: apt install tesseract-ocr-deu",
        installed=installed,
    )


@contextlib.contextmanager
def started(language: str, psm: int, deadline: float) -> Iterator[Read]:
    """For one reading. The program loads its language while the caller prepares the pages."""
    options = ["--psm", str(psm), *_OPTIONS]
    try:
        pytesseract = importlib.import_module("pytesseract.pytesseract")
    except ImportError:
        command = ["tesseract", "stdin", "stdout", "-l", language, *options]
        pipe, env = subprocess.PIPE, {**os.environ, **_ENVIRONMENT}
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=env) as process:
            try:
                yield partial(_words, partial(_tsv_of_process, process, deadline))
            finally:
                process.kill()
    else:
        yield partial(_words, partial(_tsv_of_library, pytesseract, language, options, deadline))


def _words(tsv_of: Callable[[bytes], str], pages: Sequence["Image"]) -> list[list[list[Word]]]:
    if not pages:
        return []
    # Without it, Pillow would load every format in search of this one.
    importlib.import_module("PIL.TiffImagePlugin")
    file = io.BytesIO()
    pages[0].save(file, "TIFF", save_all=True, append_images=pages[1:])
    found: list[dict[tuple[str, ...], list[Word]]] = [{} for _ in pages]
    for row in tsv_of(file.getvalue()).split("\n"):
        level, *fields = row.split("\t")
        if level == _WORD_LEVEL and (text := fields[10].strip()):
            word = Word(text, rect(*map(int, fields[5:9])), round(float(fields[9]), 1))
            found[int(fields[0]) - 1].setdefault(tuple(fields[1:4]), []).append(word)
    return [list(lines.values()) for lines in found]


def _tsv_of_process(process: "subprocess.Popen[bytes]", deadline: float, tiff: bytes) -> str:
    try:
        output, complaint = process.communicate(tiff, waiting.remaining(deadline))
    except subprocess.TimeoutExpired:
        raise timed_out(_LATE) from None
    if process.returncode:
        raise _failure(process.returncode, complaint.decode(errors="replace"))
    return output.decode(errors="replace")


def _tsv_of_library(
    pytesseract: Any, language: str, options: list[str], deadline: float, tiff: bytes
) -> str:
    pytesseract.environ = {**os.environ, **_ENVIRONMENT}
    seconds = max(0.01, waiting.remaining(deadline))
    # Its image_to_data would leave the text in /tmp, for everyone to read.
    with tempfile.TemporaryDirectory(prefix="deskbrid-", dir=locations.runtime_folder()) as folder:
        with open(f"{folder}/pages", "wb") as pages:
            pages.write(tiff)
        try:
            pytesseract.run_tesseract(
                pages.name, f"{folder}/words", "tsv", language, " ".join(options), timeout=seconds
            )
        except pytesseract.TesseractError as error:
            raise _failure(error.status, error.message) from None
        except RuntimeError:
            raise timed_out(_LATE) from None
        with open(f"{folder}/words.tsv", encoding="utf-8", errors="replace") as words:
            return words.read()


def _failure(status: int, complaint: str) -> BackendError:
    said = " ".join(complaint.split())[-300:] or f"status {status}"
    return BackendError(f"tesseract failed: {said.rstrip('.')}. Check its installation.")
