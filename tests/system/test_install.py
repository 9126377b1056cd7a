"""make install, pip and pipx. Each result is used far from the checkout."""

import zipfile

import pytest

from deskbrid import __version__
from tests.rigs.daemon import Daemon
from tests.rigs.gnome import GnomeDesktop
from tests.rigs.poll import until
from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON
from tests.rigs.shipping import MAIN_JOB, committed, copy_of_source, files_in, index_settings


@pytest.fixture
def source(sandbox):
    return copy_of_source(sandbox.folder / "source")


def do_the_main_job(sandbox, commands):
    sandbox.run(MAIN_JOB, env={"PATH": f"{commands}:/usr/bin:/bin"}, cwd="/", timeout=110)


def test_the_changelog_is_of_this_version():
    assert (CHECKOUT / "debian/changelog").read_text().startswith(f"deskbrid ({__version__}) ")


def test_make_install_under_a_prefix(sandbox, source):
    prefix = sandbox.folder / "prefix"
    sandbox.run("make", "install", f"PREFIX={prefix}", cwd=source)
    source.rename(sandbox.folder / "moved")
    do_the_main_job(sandbox, prefix / "bin")
    service = (prefix / "share/systemd/user/deskbrid.service").read_text()
    assert f"ExecStart={prefix}/bin/deskbrid daemon\n" in service

    entry = prefix / "etc/xdg/autostart/deskbrid.desktop"
    assert sandbox.output("desktop-file-validate", entry) == ""
    # Whether this machine has systemd must not decide what is tested.
    entry.write_text(entry.read_text().replace("/run/systemd/system", "/nowhere"))
    sandbox.start("gio", "launch", entry, env={"DESKBRID_DESKTOP": "none"}).wait()
    until((sandbox.runtime / "deskbrid.sock").exists)
    info = sandbox.output(prefix / "bin/deskbrid", "system", "info")
    sandbox.run("kill", sandbox.output("jq", ".pid", input=info.encode()).strip())

    sandbox.run("make", "uninstall", f"PREFIX={prefix}", cwd=sandbox.folder / "moved")
    assert files_in(prefix) == set()


def test_make_install_into_a_staging_folder(sandbox, source):
    stage, before = sandbox.folder / "the stage", files_in(source)
    sandbox.run("make", "install", "PREFIX=/usr", f"DESTDIR={stage}", cwd=source, umask=0o077)
    installed = files_in(stage)
    assert installed >= {
        "usr/bin/deskbrid",
        "usr/lib/python3/dist-packages/deskbrid/py.typed",
        "usr/lib/systemd/user/deskbrid-headless@.socket",
        "usr/share/man/man5/deskbrid-config.5",
        "usr/share/bash-completion/completions/deskbrid",
        "usr/share/zsh/vendor-completions/_deskbrid",
        "usr/share/fish/vendor_completions.d/deskbrid.fish",
        "usr/share/gnome-shell/extensions/deskbrid@deskbrid/extension.js",
        "etc/xdg/autostart/deskbrid.desktop",
    }
    assert all(path.stat().st_mode & 0o044 == 0o044 for path in stage.rglob("*"))
    assert not [name for name in installed if b"the stage" in (stage / name).read_bytes()]
    assert files_in(source) == before
    sandbox.run("make", "uninstall", "PREFIX=/usr", f"DESTDIR={stage}", cwd=source)
    assert files_in(stage) == set()


def test_setup_enables_the_installed_extension_and_copies_only_one_that_differs(sandbox, source):
    prefix, users = sandbox.folder / "prefix", sandbox.home / ".local/share/gnome-shell"
    sandbox.run("make", "install", f"PREFIX={prefix}", cwd=source)
    env = {"XDG_DATA_DIRS": f"{prefix}/share:/usr/share", "GSETTINGS_BACKEND": "keyfile"}
    setup = (prefix / "bin/deskbrid", "setup", "--desktop", "gnome")
    assert "Enabled" in sandbox.output(*setup, env=env)
    assert not users.exists()
    next(prefix.glob("share/gnome-shell/*/*/extension.js")).write_text("// For another GNOME")
    assert "Installed" in sandbox.output(*setup, env=env)
    assert len(files_in(users)) == 2


@pytest.mark.slow
def test_gnome_shell_runs_the_installed_extension(sandbox, source):
    prefix = sandbox.folder / "prefix"
    sandbox.run("make", "install", f"PREFIX={prefix}", cwd=source)
    desktop = sandbox.push(GnomeDesktop(is_set_up=False))
    desktop.env["XDG_DATA_DIRS"] = f"{prefix}/share:/usr/share"
    desktop.run(prefix / "bin/deskbrid", "setup")
    desktop.start_server()
    assert not list(desktop.home.glob(".local/share/gnome-shell/extensions/deskbrid*"))
    with Daemon(desktop, command=[prefix / "bin/deskbrid"]) as daemon:
        assert daemon.client().windows_activate_or_launch("foot")["window"]["is_focused"]


def test_a_wheel_made_from_the_sdist_has_every_file(sandbox, source):
    wanted = {f"deskbrid/{name}" for name in files_in(source / "deskbrid")}
    sandbox.run(SYSTEM_PYTHON, "-m", "compileall", "-q", "deskbrid/cli", cwd=source)
    sandbox.run(SYSTEM_PYTHON, "-m", "build", "--no-isolation", cwd=source, timeout=110)
    (wheel,) = source.glob(f"dist/deskbrid-{__version__}-py3-none-any.whl")
    assert {name for name in zipfile.ZipFile(wheel).namelist() if "-info/" not in name} == wanted


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("origin", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["pip", "pipx"])
def test_from_pypis_libraries_with_no_compiler(sandbox, source, installer, origin):
    if origin == "git":
        package = f"git+{committed(sandbox, source)}"
    else:
        sandbox.run(SYSTEM_PYTHON, "-m", "build", "--no-isolation", "--wheel", cwd=source)
        (package,) = source.glob("dist/*.whl")
    env = {**index_settings(), "CC": "false", "CXX": "false"}
    options = {"env": env, "cwd": "/", "timeout": 600}
    commands = sandbox.home / ".local/bin"
    if installer == "pip":
        sandbox.run(SYSTEM_PYTHON, "-m", "venv", commands.parent, timeout=300)
        sandbox.run(commands / "pip", "install", package, **options)
    else:
        sandbox.run("pipx", "install", package, **options)
    source.rename(sandbox.folder / "moved")
    do_the_main_job(sandbox, commands)
    deskbrid = commands / "deskbrid"
    assert "complete -F" in sandbox.output(deskbrid, "completions", "bash")
