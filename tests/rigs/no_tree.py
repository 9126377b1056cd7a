"""Apps with no accessibility tree. Run: no_tree.py tk|menu FILE. Each writes what it was given."""

import os
import re
import sys
from pathlib import Path

KIND, FILE = sys.argv[1], Path(sys.argv[2])
FRUITS = ("Apples", "Cherries", "Lemons", "Peaches")


def tk():
    import tkinter

    root = tkinter.Tk()
    root.title("Parcel")
    root.option_add("*Font", ("DejaVu Sans", 10))
    fields = []
    for row, name in enumerate(("Street", "Town")):
        tkinter.Label(text=f"{name}:").grid(row=row, column=0, padx=8, pady=8, sticky="w")
        fields.append(tkinter.Entry())
        fields[-1].insert(0, "unknown")
        fields[-1].grid(row=row, column=1, padx=8)
    tkinter.Label(text="Country:").grid(row=3, column=0, padx=8, pady=8, sticky="w")
    tkinter.Entry(state="disabled", disabledbackground="white").grid(row=3, column=1)

    def send():
        FILE.write_text("|".join(field.get() for field in fields))

    tkinter.Button(text="Discard", command=root.quit).grid(row=2, column=0, padx=8, pady=8)
    tkinter.Button(text="Send", command=send, bg="#1a5fb4", fg="white").grid(row=2, column=1)
    root.mainloop()


def menu():
    """A terminal program that takes a click on one of its lines."""
    import tty

    tty.setcbreak(0)
    print("\33[?1000h\33[?1006h\33[?25lPick a fruit", *FRUITS, sep="\n\n", flush=True)
    heard = ""
    while not (click := re.search(r"<0;\d+;(\d+)m", heard)):
        heard += os.read(0, 100).decode()
    FILE.write_text(FRUITS[(int(click[1]) - 3) // 2])
    sys.stdin.read()


tk() if KIND == "tk" else menu()
