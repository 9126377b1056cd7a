"""`deskbrid setup` for GNOME, with the real dconf and no desktop or bus."""

import json
import re

import pytest

from deskbrid.backends.gnome.bundle import UUID
from deskbrid.setup.gnome import write_extension
from tests.rigs.sandbox import DESKBRID, Sandbox


@pytest.fixture
def home():
    with Sandbox() as sandbox:
        del sandbox.env["GSETTINGS_BACKEND"]
        yield sandbox


def setup(home, *more):
    return home.output(*DESKBRID, "setup", "--desktop", "gnome", *more)


def setting(home, key, *value):
    verb = ("dbus-run-session", "gsettings", "set") if value else ("gsettings", "get")
    return home.output(*verb, "org.gnome.shell", key, *value).strip()


def test_it_keeps_other_extensions_is_safe_to_repeat_and_is_undone(home):
    folder = home.home / ".local/share/gnome-shell/extensions" / UUID
    setting(home, "enabled-extensions", """["it's@é", 'b@c']""")
    setting(home, "disabled-extensions", f"['{UUID}', 'off@d']")
    said = setup(home)
    assert str(folder) in said
    assert "Log out and in again" in said
    assert setting(home, "enabled-extensions") == f"""["it's@é", 'b@c', '{UUID}']"""
    assert setting(home, "disabled-extensions") == "['off@d']"
    assert sorted(path.name for path in folder.iterdir()) == ["extension.js", "metadata.json"]
    assert "Nothing changed" in setup(home)

    (folder / "extension.js").write_text("// From another version")
    assert "Log out and in again" in setup(home)

    assert "Removed" in setup(home, "--undo")
    assert not folder.exists()
    assert setting(home, "enabled-extensions") == """["it's@é", 'b@c']"""
    assert "Nothing changed" in setup(home, "--undo")


def test_a_packages_copy_is_used_and_not_hidden(home):
    setup(home)
    version = int(re.search(r"\d+", home.output("gnome-shell", "--version"))[0])
    write_extension(str(home.folder / "share/gnome-shell/extensions"), version)
    home.env["XDG_DATA_DIRS"] = f"{home.folder}/share:/usr/share"
    assert "Removed" in setup(home)
    assert not list(home.home.rglob("extension.js"))
    assert "Nothing changed" in setup(home)


def test_the_switch_for_all_extensions_is_left_to_the_user(home):
    setting(home, "disable-user-extensions", "true")
    assert "disable-user-extensions false" in setup(home)
    assert setting(home, "disable-user-extensions") == "true"


def test_a_setting_that_cannot_be_saved_is_an_error(home):
    command = (*DESKBRID, "setup", "--desktop", "gnome")
    done = home.run(*command, env={"GSETTINGS_BACKEND": "memory"}, check=False)
    assert (bool(done.returncode), b"did not change" in done.stderr) == (True, True)


@pytest.mark.parametrize(
    ("version", "is_module"), [(43, False), (44, False), (45, True), (51, True)]
)
def test_a_folder_for_a_package(tmp_path, version, is_module):
    assert [write_extension(str(tmp_path), version) for _ in "12"] == [True, False]
    metadata = json.loads((tmp_path / UUID / "metadata.json").read_text())
    # The same folder must load after an upgrade of GNOME.
    assert metadata["shell-version"] == [*map(str, range(45, 52) if is_module else (43, 44))]
    assert ("\nimport " in (tmp_path / UUID / "extension.js").read_text()) == is_module
