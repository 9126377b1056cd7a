"""Workspaces."""

from typing import Annotated

from deskbrid.actions.common import WindowId, WorkspaceId
from deskbrid.backends.ports import Windows, Workspaces
from deskbrid.control import windows as control
from deskbrid.control.matching import find_window
from deskbrid.protocol.action import action
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.records import Window, Workspace


@action("workspaces.list", effect="read")
def list_workspaces(workspaces: Workspaces, /) -> list[Workspace]:
    """List the workspaces.

    Ids count from 0. On i3, Sway and Hyprland they are the workspaces' own numbers, and negative
    for those that have only a name.
    """
    return list(workspaces.workspaces())


@action("workspaces.switch", effect="change", example={"workspace_id": 1})
def switch(workspaces: Workspaces, /, *, workspace_id: WorkspaceId) -> Workspace:
    """Show a workspace. On i3, Sway and Hyprland, a new number makes one."""
    return control.switch_workspace(workspaces, workspace_id)


@action(
    "workspaces.move_window", effect="change", example={"window_id": "xterm", "workspace_id": 1}
)
def move_window(
    windows: Windows,
    workspaces: Workspaces,
    /,
    *,
    window_id: WindowId,
    workspace_id: WorkspaceId,
    follow: Annotated[bool, Param("Go there too, and focus the window")] = False,
) -> Window:
    """Move a window to a workspace."""
    window = find_window(windows, window_id)
    window = control.move_to_workspace(windows, workspaces, window, workspace_id)
    return control.focus(windows, window) if follow else window
