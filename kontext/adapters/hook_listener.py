"""The server's end of the socket that `hook_client` describes."""

import os
import select
import signal
import socket
import struct
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress

from kontext.adapters import clock, hook_client
from kontext.adapters.cache import activity_log
from kontext.adapters.cache.undo import Write, report_writes
from kontext.adapters.errors import Cancelled
from kontext.adapters.hook_client import BEAT, EVENT, REPLY, STATUS, WRITE, encode_frame
from kontext.domain.hosts.hook_servers import RunningServer

AnswerEvent = Callable[[str, bytes, str], str]
"""From the host, the event and the caller's directory. `Cancelled` leaves it to the hook."""

_BEAT_SECONDS = hook_client.SILENCE_SECONDS / 5
_IDLE_SECONDS = 2.0  # between looks at whether the socket is still there
_MOST_CALLERS = 64
_LONGEST_SECONDS = 15.0  # Hosts wait for 30, and the hook needs time to answer by itself.


def find_servers(environment: Mapping[str, str], start: str) -> list[RunningServer]:
    """In the order in which a hook would try them."""
    alike = hook_client.name_environment(environment)
    found: list[RunningServer] = []
    for path in hook_client.list_sockets(environment, start):
        sent = hook_client.ask_server(path, encode_frame(STATUS)) or {}
        found += (RunningServer(pid, count, alike in path) for pid, count in sent.get(REPLY, ()))
    return found


def find_unusable_folder() -> str | None:
    """The folder for sockets, if it is there and is not the user's alone."""
    folder = hook_client.locate_socket_folder()
    with suppress(OSError):
        return None if hook_client.is_private_folder(folder) else folder
    return None


@contextmanager
def listen_for_hooks(
    answer: AnswerEvent, environment: Mapping[str, str], start: str
) -> Iterator[None]:
    """Answer hooks, each in a thread, until the block or the process ends."""
    listener = _Listener(answer, environment, start)

    def end(number: int, _frame: object) -> None:
        listener.close()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # Python's own way with SIGINT would wait for the thread that reads the input.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            signal.signal(number, end)
    with closing(listener):
        listener.bind()
        threading.Thread(target=listener.accept_callers, daemon=True).start()
        yield


class _Caller:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self._sending, self._arrived = threading.Lock(), clock.read_ticks()
        self._announced: list[Write] = []

    def receive(self) -> tuple[int, tuple[str, bytes, str]]:
        received = bytearray()
        while len(received) < hook_client.LARGEST_FRAME and (chunk := self.connection.recv(65_536)):
            received += chunk
            for frame in hook_client.take_frames(received):
                return frame
        raise Cancelled

    def send(self, kind: int, value: object) -> None:
        """Raises `Cancelled` once the hook has stopped waiting."""
        try:
            with self._sending:
                self.connection.sendall(encode_frame(kind, value))
        except OSError:
            raise Cancelled from None

    def announce(self, write: Write) -> None:
        self.send(WRITE, write)
        self._announced.append(write)

    def take_back_rows(self) -> None:
        """No lock guards the log, so a row may have come after the hook had looked for it."""
        for kind, *arguments in self._announced:
            if kind == activity_log.WRITE_KIND:
                activity_log.take_back(*arguments)

    def beat(self) -> None:
        """The silence after the last one frees a hook whose thread here is stuck."""
        if not self._sending.locked() and clock.read_ticks() - self._arrived < _LONGEST_SECONDS:
            with suppress(Cancelled):
                self.send(BEAT, None)

    def close(self) -> None:
        with self._sending:
            self.connection.close()

    def sees_the_same_files(self) -> bool:
        """A sandbox may hide files from a process, which must not get them from here."""
        if sys.platform != "linux" or not os.path.exists(own := "/proc/self/ns/mnt"):
            return True
        credentials = self.connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        pid, user, _ = struct.unpack("iII", credentials)
        return bool(user == os.geteuid()) and os.path.samefile(own, f"/proc/{pid}/ns/mnt")


class _Listener:
    def __init__(self, answer: AnswerEvent, environment: Mapping[str, str], start: str) -> None:
        self._answer, self._answered = answer, 0
        self._folder = hook_client.locate_socket_folder()
        self._path = (
            f"{self._folder}/{hook_client.name_installation(environment)}"
            f"{hook_client.name_environment(environment)}{hook_client.name_folder(start)}"
            f"{os.getpid()}"
        )
        self._socket: socket.socket | None = None
        self._callers: set[_Caller] = set()
        self._is_closed = False

    def bind(self) -> None:
        """Where that fails, hooks answer by themselves until a later try works."""
        if self._socket:
            self._socket.close()
            self._socket = None
        with suppress(OSError):
            with suppress(FileExistsError):
                os.mkdir(self._folder, 0o700)
            if hook_client.is_private_folder(self._folder):
                hook_client.remove_socket(self._path)
                self._socket = socket.create_server(self._path, family=socket.AF_UNIX)
        if self._is_closed:
            self.close()

    def close(self) -> None:
        self._is_closed = True
        hook_client.remove_socket(self._path)

    def accept_callers(self) -> None:
        self._remove_dead_sockets()
        while not self._is_closed:
            watcher = select.poll()
            if self._socket:
                watcher.register(self._socket, select.POLLIN)
            is_called = watcher.poll(1000 * (_BEAT_SECONDS if self._callers else _IDLE_SECONDS))
            for caller in list(self._callers):
                caller.beat()
            if self._socket and is_called:
                with suppress(OSError):  # no descriptor is left
                    self._start_serving(_Caller(self._socket.accept()[0]))
            elif not (self._socket and os.path.exists(self._path)):
                self.bind()

    def _remove_dead_sockets(self) -> None:
        """A server that was killed has left its own."""
        with suppress(OSError):
            for name in os.listdir(self._folder) if self._socket else ():
                with socket.socket(socket.AF_UNIX) as probe:
                    probe.setblocking(False)
                    try:
                        probe.connect(path := f"{self._folder}/{name}")
                    except ConnectionRefusedError:
                        hook_client.remove_socket(path)

    def _start_serving(self, caller: _Caller) -> None:
        if len(self._callers) >= _MOST_CALLERS:
            return caller.close()
        caller.connection.settimeout(hook_client.SILENCE_SECONDS)
        self._callers.add(caller)
        try:
            return threading.Thread(target=self._serve, args=[caller], daemon=True).start()
        except RuntimeError:  # No thread is left.
            self._callers.discard(caller)
            return caller.close()

    def _serve(self, caller: _Caller) -> None:
        """Whatever goes wrong, the hook gets no reply and so answers by itself."""
        with closing(caller), suppress(Exception):
            try:
                kind, event = caller.receive()
                if not caller.sees_the_same_files():
                    return
                if kind == STATUS:
                    caller.send(REPLY, (os.getpid(), self._answered))
                elif kind == EVENT:
                    with report_writes(caller.announce):
                        reply = self._answer(*event)
                    self._answered += 1
                    caller.send(REPLY, reply)
            except Cancelled:
                caller.take_back_rows()
            finally:
                self._callers.discard(caller)
