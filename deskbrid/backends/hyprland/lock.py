"""Whether a locker holds Hyprland's session."""

from deskbrid.backends.hyprland.ipc import Ipc
from deskbrid.backends.ports import ScreenLock


class HyprlandLock(ScreenLock):
    mechanism = "Hyprland IPC"

    def __init__(self, ipc: Ipc) -> None:
        self._ipc = ipc

    def is_locked(self) -> bool:
        """Asked each time, since its Wayland event comes only once the locker has painted."""
        return self._ipc.request("locked").strip() == "true"
