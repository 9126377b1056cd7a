"""Where the socket, the config and stored data are. The daemon and its clients share this."""

import json
import os
import stat

from deskbrid.protocol.errors import InvalidParams, PermissionDenied


def _xdg_home(variable: str, default: str) -> str:
    folder = os.environ.get(variable, "")
    return os.path.join(
        folder if os.path.isabs(folder) else os.path.expanduser(default), "deskbrid"
    )


def config_path() -> str:
    return os.path.join(_xdg_home("XDG_CONFIG_HOME", "~/.config"), "config.json")


def data_folder() -> str:
    return _xdg_home("XDG_DATA_HOME", "~/.local/share")


def runtime_folder() -> str:
    """The user's private folder for things that last until logout."""
    for folder in (os.environ.get("XDG_RUNTIME_DIR", ""), f"/run/user/{os.getuid()}"):
        if os.path.isabs(folder) and os.path.isdir(folder):
            # After su or sudo the variable can name another user's folder, and in a container /tmp.
            status = os.stat(folder)
            if status.st_uid == os.getuid() and not status.st_mode & stat.S_IWOTH:
                return folder
    # Not $TMPDIR: clients started with a stripped environment must find the same folder.
    return private_folder(f"/tmp/deskbrid-{os.getuid()}")


def screenshot_folder() -> str:
    return os.path.join(runtime_folder(), "deskbrid-screenshots")


def private_folder(folder: str) -> str:
    """Make the folder if need be, and refuse one that anyone else could have prepared."""
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
        status = os.lstat(folder)
    except OSError as error:
        raise PermissionDenied(f"Cannot make {folder}: {error.strerror}.") from None
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionDenied(
            f"{folder} must be a folder of your own with mode 0700. "
            "Remove it, or set XDG_RUNTIME_DIR to such a folder."
        )
    return folder


def read_config(decoder: json.JSONDecoder | None = None) -> tuple[dict[str, object], str]:
    """The settings and the text that they came from. No file, or an empty one, sets nothing."""
    path = config_path()
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read()
        settings = (decoder or json.JSONDecoder()).decode(text if text.strip() else "{}")
    except FileNotFoundError:
        return {}, ""
    except OSError as error:
        raise InvalidParams(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidParams(f"{path} is not UTF-8. Save it again as UTF-8.") from None
    except json.JSONDecodeError as error:
        # Python before 3.13 blames the bracket, which is usually on the next line.
        before = text[: error.pos].rstrip()
        if before.endswith(",") and text.startswith(("}", "]"), error.pos):
            error = json.JSONDecodeError("Illegal trailing comma", text, len(before) - 1)
        raise InvalidParams(
            f"{path}, line {error.lineno}: {error.msg} (column {error.colno}). "
            "The file is plain JSON: straight double quotes, no comments, no trailing commas."
        ) from None
    except (InvalidParams, ValueError, RecursionError) as error:
        raise InvalidParams(f"{path}: {error}") from None
    if not isinstance(settings, dict):
        raise InvalidParams(f'{path}, line 1: expected an object, such as {{"log_level": "info"}}.')
    return settings, text


def socket_path(chosen: str | None = None) -> str:
    path = chosen or os.environ.get("DESKBRID_SOCKET") or read_config()[0].get("socket_path")
    if isinstance(path, str) and path:
        return os.path.abspath(os.path.expanduser(path))
    return os.path.join(runtime_folder(), "deskbrid.sock")


def as_the_caller_means(path: str) -> str:
    """Not abspath: it drops a final slash or dot, and takes `link/..` for the folder it is in."""
    if os.path.isabs(path := os.path.expanduser(path)):
        return path
    try:
        return f"{os.getcwd().rstrip('/')}/{path.removeprefix('./') or '.'}"
    except FileNotFoundError:
        raise InvalidParams(f"The current folder is gone. Give {path} as a full path.") from None
