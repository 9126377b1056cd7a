"""What the tests of the ways to install share."""

import os
import subprocess

from tests.rigs.sandbox import CHECKOUT

#: Runs wherever `deskbrid` is on the path. It is the Debian package's autopkgtest too.
MAIN_JOB = CHECKOUT / "debian/tests/headless-desktop"
_NOT_SOURCE = (".git", ".venv", "build", "__pycache__", ".*_cache", ".hypothesis", "*.egg-info")


def copy_of_source(folder):
    """As it is now, committed or not, with nothing that a build has left."""
    folder.mkdir(parents=True)
    packed = subprocess.check_output(
        ["tar", "-c", *(f"--exclude={name}" for name in _NOT_SOURCE), "."], cwd=CHECKOUT
    )
    subprocess.run(["tar", "-x", "--no-same-owner"], input=packed, cwd=folder, check=True)
    return folder


def index_settings():
    """How this machine reaches the package index."""
    return {k: v for k, v in os.environ.items() if k.upper().endswith("_PROXY") or "PIP_" in k}


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def committed(sandbox, folder):
    """The URL of a repository that holds the folder."""
    git = ("git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.org")
    for words in (["init"], ["add", "."], ["commit", "-m", "The source"]):
        sandbox.run(*git, *words)
    # pipx takes no URL without a host.
    return f"file://localhost{folder}"
