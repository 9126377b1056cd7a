"""How X numbers the pointer's buttons, the wheel among them."""

from deskbrid.protocol.records import Button

BUTTONS: dict[Button, int] = {"left": 1, "middle": 2, "right": 3, "back": 8, "forward": 9}
_UP, _DOWN, _LEFT, _RIGHT = 4, 5, 6, 7


def wheel_buttons(dx: int, dy: int) -> list[tuple[int, int]]:
    """Each button to click, and how many times."""
    turns = {_UP: -dy, _DOWN: dy, _LEFT: -dx, _RIGHT: dx}
    return [(button, notches) for button, notches in turns.items() if notches > 0]
