"""One vocabulary of roles. AT-SPI's names differ between releases, so this goes by its numbers."""

_NUMBERS = {
    "alert": (2, 101, 102),
    "button": (43, 62, 129),
    "calendar": (5,),
    "canvas": (6, 18),
    "cell": (56,),
    "checkbox": (7, 130),
    "combobox": (11,),
    "dialog": (9, 16, 19, 22),
    "document": (82, 92, 93, 94, 95, 96),
    "group": (),
    "header": (10, 47, 57, 58),
    "heading": (83,),
    "image": (3, 13, 26, 27),
    "label": (1, 29, 81, 116),
    "link": (88,),
    "list": (31, 98, 121),
    "listitem": (32, 91),
    "menu": (33, 41),
    "menubar": (34,),
    "menuitem": (8, 35, 45, 59),
    "paragraph": (73,),
    "progressbar": (42, 103),
    "radio": (44,),
    "row": (90,),
    "slider": (15, 51),
    "spinbutton": (52,),
    "statusbar": (54,),
    "tab": (37,),
    "table": (55, 66),
    "tablist": (38,),
    "terminal": (60,),
    "textbox": (12, 40, 61, 77, 79),
    "toolbar": (63,),
    "tooltip": (64,),
    "tree": (65,),
    "window": (23, 69),
}
ROLES = tuple(_NUMBERS)
#: Any other number is a group.
BY_NUMBER = {number: role for role, numbers in _NUMBERS.items() for number in numbers}

FILE_CHOOSER, FILLER, FRAME, PASSWORD, ROOT_PANE, SCROLL_PANE, POPUP = 19, 20, 23, 40, 46, 49, 69
SCROLL_BAR, CELL, TEXT, TOGGLE, SECTION, WEB_PAGE = 48, 56, 61, 62, 85, 95
#: Arrows, rulers, scroll bars and separators.
DECORATIONS = frozenset({4, SCROLL_BAR, 50, 74})

#: They hold a value, and take their name from a label.
FIELDS = frozenset({"combobox", "progressbar", "slider", "spinbutton", "textbox"})
#: They take their name from the text inside them.
CAPTIONED = frozenset(
    {"button", "cell", "checkbox", "header", "heading", "link", "listitem", "menuitem", "radio"}
    | {"tab"}
)
#: What a person acts on.
CONTROLS = (FIELDS | CAPTIONED | {"menu"}) - {"heading", "progressbar"}
