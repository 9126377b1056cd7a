"""`python3 -m deskbrid.generator [FOLDER]` writes into the checkout, or into FOLDER."""

import sys
from pathlib import Path

from deskbrid import actions

actions.discover()

from deskbrid.generator import code, tools  # noqa: E402

CHECKOUT = Path(__file__).parents[2]


def write(name: str, text: str) -> None:
    path = Path(sys.argv[1] if sys.argv[1:] else CHECKOUT, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


write("deskbrid/generated/homes.py", code.homes())
write("deskbrid/generated/commands.py", code.commands())
write("deskbrid/generated/methods.py", code.methods())
write("deskbrid/generated/tools.py", tools.table())

# Only now, since the manual reads the command table that was just written.
from deskbrid.generator import manual  # noqa: E402

for template in sorted(CHECKOUT.glob("man/*.in")):
    write(f"man/{template.stem}", manual.page(template.read_text()))
