"""Running the X command-line tools."""

from collections.abc import Mapping

from deskbrid import waiting
from deskbrid.host import programs


class Tools:
    def __init__(self, environment: Mapping[str, str]) -> None:
        # The tools read and print text by the locale.
        self._environment = {**environment, "LC_ALL": "C.UTF-8"}

    def run(self, *command: object, stdin: str = "", patience: float = waiting.PATIENCE) -> str:
        words = [str(word) for word in command]
        return programs.run(words, self._environment, stdin=stdin, patience=patience)
