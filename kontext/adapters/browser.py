"""Opening a secret address in the user's browser.

Every user of a machine can read every command line, so the browser is given a private file that
leads on to the address. The file lies in the home folder itself, because a browser that is
confined by snap can read neither /tmp nor a hidden folder.
"""

import html
import os
import subprocess
import tempfile
import threading
import webbrowser
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

# This script waits for a pipe that only kontext holds, so the file goes even after a kill -9.
_REMOVER = 'read -r _; rm -f -- "$0"'
_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta http-equiv="refresh" content="0;url={address}">
<title>kontext</title>
<a href="{address}">Open the workbench</a>
"""


class RedirectFile:
    """The file that leads to the address. It lasts until `close`, or the end of this process."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._remover: subprocess.Popen[bytes] | None = None
        self._closing = threading.Lock()

    def open_browser(self, address: str) -> None:
        """Raises OSError if no private file can be made. With no browser, it does nothing."""
        try:
            browser = webbrowser.get()
        except webbrowser.Error:
            return
        home = self._environment.get("HOME") or os.path.expanduser("~")
        descriptor, path = tempfile.mkstemp(prefix="kontext-workbench-", suffix=".html", dir=home)
        with open(descriptor, "w", encoding="utf-8") as file:
            self._remover = subprocess.Popen(
                ["/bin/sh", "-c", _REMOVER, path],
                env={"PATH": os.defpath},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            if os.fstat(descriptor).st_mode & 0o077:  # as on a Windows drive, or a network share
                self.close()
                raise PermissionError(f"{home} cannot keep a file from other users")
            file.write(_PAGE.format(address=html.escape(address)))
        uri = Path(path).as_uri()
        # Under WSL, a browser of Windows reaches Linux's files through a network share.
        if (system := self._environment.get("WSL_DISTRO_NAME")) and browser.name.endswith(".exe"):
            uri = uri.replace("file://", f"file://wsl.localhost/{quote(system)}", 1)
        # In a thread, since some browsers return only when they are closed.
        threading.Thread(target=self._show, args=(uri,), daemon=True).start()

    def _show(self, uri: str) -> None:
        if not webbrowser.open(uri):
            self.close()

    def close(self) -> None:
        with self._closing:
            if self._remover is not None:
                self._remover.communicate()
                self._remover = None
