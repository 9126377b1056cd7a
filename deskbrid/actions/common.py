"""Parameters that several domains take."""

from typing import Annotated

from deskbrid.protocol.parameters import COORDINATE_RANGE, SIZE_RANGE, Param
from deskbrid.protocol.records import Rect

WindowId = Annotated[
    str, Param("An id, the word focused, an app id, a title, or part of an app id or title")
]
MonitorName = Annotated[str, Param("A monitor's name or id, or the word primary")]
Region = Annotated[Rect, Param("An area of the desktop")]
WorkspaceId = Annotated[int, Param("An id from workspaces.list", range=(-99999, 999999999))]
X = Annotated[int, Param("Pixels from the desktop's left edge", range=COORDINATE_RANGE)]
Y = Annotated[int, Param("Pixels from the desktop's top edge", range=COORDINATE_RANGE)]
Width = Annotated[int, Param("The width in pixels", range=SIZE_RANGE)]
Height = Annotated[int, Param("The height in pixels", range=SIZE_RANGE)]
Overwrite = Annotated[bool, Param("Replace what is already there")]
