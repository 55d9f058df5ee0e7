"""Offering a hook's event to a running server, which has everything loaded already.

Each `kontext mcp` listens on a Unix socket in a folder that only its user can enter. The socket's
name says which installation the server is, and what it sees of the environment. A hook speaks only
to a server that matches it in both, so the server needs nothing of the caller's environment, and
runs no program that a caller chose.

The two exchange frames, each a `marshal`ed pair of a kind and a value. While it works, the server
sends `BEAT`s, and a `WRITE` before each thing that it remembers. `REPLY` ends the exchange. A hook
that gets none takes those writes back, and answers by itself.

Importing `socket`, `json` or `typing` would take longer than the whole exchange.
"""

import marshal
import os
import sys

from kontext._version import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _socket import socket
    from collections.abc import Mapping
    from typing import Any

EVENT, STATUS, BEAT, WRITE, REPLY = range(5)
LARGEST_FRAME = 4 * 1024 * 1024
SILENCE_SECONDS = 0.5  # after which a server counts as hung

_PRIME = 998_244_360_013  # A remainder makes a short name, and needs no import as a checksum would.
# With HOME and the git program, these are all of the environment that an answer depends on.
_VARIABLES = ("GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_INDEX_FILE", "GIT_TEST_", "SUDO_UID", "TZ")


def locate_socket_folder() -> str:
    """It depends on no variable, since hosts give servers and hooks different ones."""
    return f"/tmp/kontext-{os.geteuid()}"


def is_private_folder(folder: str) -> bool:
    found = os.lstat(folder)
    return found.st_uid == os.geteuid() and found.st_mode & 0o170077 == 0o040000


def _hash(*parts: object) -> str:
    return f"{int.from_bytes(ascii(parts).encode()) % _PRIME:010x}-"


def name_installation(environment: "Mapping[str, str]") -> str:
    """The first part of a socket's name. Installing again changes it, even at the same version."""
    written = os.stat(__file__).st_mtime_ns
    return _hash(sys.prefix, __file__, __version__, written, environment.get("HOME"))


def name_environment(environment: "Mapping[str, str]") -> str:
    """The second part."""
    settings = environment.get("XDG_CONFIG_HOME") or f"{environment.get('HOME')}/.config"
    variables = sorted((it, environment[it]) for it in environment if it.startswith(_VARIABLES))
    return _hash(settings, variables, _identify_git(environment.get("PATH", os.defpath)))


def name_folder(folder: str) -> str:
    """The third part, for where the server was started. Its process id follows."""
    return _hash(folder)


def _identify_git(path: str) -> tuple[int, int] | None:
    for folder in path.split(":"):
        if os.access(program := f"{folder or '.'}/git", os.X_OK):
            return (found := os.stat(program)).st_dev, found.st_ino
    return None


def list_sockets(environment: "Mapping[str, str]", start: str) -> list[str]:
    """This installation's. Those of servers that were started in or above `start` come first."""
    try:
        if not is_private_folder(folder := locate_socket_folder()):
            return []
        own = name_installation(environment)
        names = [name for name in os.listdir(folder) if name.startswith(own)]
    except OSError:
        return []
    while start and len(names) > 1:
        if near := [name for name in names if name_folder(start) in name]:
            names = list(dict.fromkeys([*near, *names]))
            break
        start = start.rpartition("/")[0]
    return [f"{folder}/{name}" for name in names]


def encode_frame(kind: int, value: object = None) -> bytes:
    body = marshal.dumps((kind, value))  # type: ignore[arg-type]
    return len(body).to_bytes(4) + body


def take_frames(received: bytearray) -> "list[tuple[int, Any]]":
    """Remove the whole frames from what has been received, and decode them."""
    frames = []
    while len(received) >= (end := 4 + int.from_bytes(received[:4])):
        frames.append(marshal.loads(received[4:end]))
        del received[:end]
    return frames


def ask_server(path: str, request: bytes) -> "dict[int, list[Any]] | None":
    """The values that the server sent, by kind, or None if nobody listens.

    The socket of a dead or hung server is removed, so that only one hook pays for it. A server that
    wakes up makes its socket again.
    """
    import _socket

    connection, received = _socket.socket(_socket.AF_UNIX), bytearray()
    connection.settimeout(SILENCE_SECONDS)
    sent: dict[int, list[Any]] = {}
    try:
        connection.connect(path)
    except OSError as error:
        connection.close()
        if isinstance(error, ConnectionRefusedError):
            remove_socket(path)
        return None
    try:
        try:
            connection.sendall(request)
            _receive_frames(connection, received, sent)
        except TimeoutError:
            remove_socket(path)
            # From here on the server's frames fail, so it writes nothing that is not known here.
            connection.shutdown(_socket.SHUT_RD)
            _receive_frames(connection, received, sent)
    except OSError:
        pass
    finally:
        connection.close()
    return sent


def _receive_frames(connection: "socket", received: bytearray, sent: "dict[int, Any]") -> None:
    while REPLY not in sent and (chunk := connection.recv(65_536)):
        received += chunk
        for kind, value in take_frames(received):
            sent.setdefault(kind, []).append(value)


def remove_socket(path: str) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        os.unlink(path)
    except OSError:
        pass


def offer_event(
    host: str, event: bytes, start: str, environment: "Mapping[str, str]"
) -> "tuple[str | None, list[Any]]":
    """The reply if a server gave one, and otherwise the writes that it had begun."""
    if len(event) > LARGEST_FRAME // 2 or not (sockets := list_sockets(environment, start)):
        return None, []
    alike, request = name_environment(environment), encode_frame(EVENT, (host, event, start))
    for path in sockets:
        if alike in path and (sent := ask_server(path, request)) is not None:
            return (sent[REPLY][0], []) if REPLY in sent else (None, sent.get(WRITE, []))
    return None, []
