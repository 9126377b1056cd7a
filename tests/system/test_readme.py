import re

from PIL import Image

from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON

BLOCKS = re.findall(r"```(sh|python)\n(.*?)```", (CHECKOUT / "README.md").read_text(), re.DOTALL)


def test_the_examples_work_in_order(headless):
    sandbox, printed = headless.sandbox, ""
    for language, code in BLOCKS:
        program = ["sh", "-ec"] if language == "sh" else [SYSTEM_PYTHON, "-c"]
        printed += sandbox.output(
            *program, code.replace("/tmp/desktop", f"{sandbox.home}/desktop"), cwd=CHECKOUT
        )
    assert '"status":"error"' not in printed
    assert printed.endswith(" has closed\n")
    assert Image.open(sandbox.home / "desktop.png").size == (1024, 768)
    assert headless.client().clipboard_read()["text"] == "Hello"
