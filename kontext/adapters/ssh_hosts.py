"""The host that an ssh alias stands for. `ssh -G` prints its settings, and opens no connection."""

import os
import pwd
import re
import shutil
import subprocess
from collections.abc import Mapping

from kontext.domain.routing.remote_aliases import SshHost

_SECONDS = 3


def resolve_ssh_host(
    login: str, environment: Mapping[str, str]
) -> tuple[SshHost | None, list[str]]:
    """The host, if ssh can tell, and the files and folders that the answer depends on."""
    home, path = environment.get("HOME", ""), environment.get("PATH", os.defpath)
    file, no_shell = f"{home}/.ssh/config", shutil.which("false", path="/usr/bin:/bin")
    is_usual = _is_account_home(home)  # ssh itself does not go by HOME
    is_plain = re.fullmatch(r"(?:\w[\w.+-]*@)?\w[\w.-]*", login)
    if not (is_plain and no_shell and (is_usual or os.path.isfile(file))):
        return None, [file]
    # Making a name canonical would ask DNS.
    options = ["-G", "-v", "-o", "CanonicalizeHostname=no", *(() if is_usual else ("-F", file))]
    try:
        done = subprocess.run(
            ["ssh", *options, "--", login],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            # ssh gives each `Match exec` command to SHELL, so none runs and none matches.
            env={"HOME": home, "PATH": path, "SHELL": no_shell},
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None, [file]
    log = os.fsdecode(done.stderr).replace("\r\n", "\n")
    read = re.findall(r"Reading configuration data (.+)", log)
    unmatched = re.findall(r"include (.+) matched no files", log)
    # A file that is added to an included folder counts too.
    folders = (os.path.dirname(it) for it in (*read, *unmatched) if it != file)
    watched = [re.sub(r"^~(?=/)", lambda _: home, it) for it in (file, *read, *folders)]
    said = dict(re.findall(r"(?m)^(hostname|user|port) (.+)$", os.fsdecode(done.stdout)))
    if len(said) < 3:
        return None, watched
    return SshHost(said["hostname"], said["user"], said["port"]), watched


def _is_account_home(home: str) -> bool:
    try:
        return os.path.samefile(home, pwd.getpwuid(os.getuid()).pw_dir)
    except (KeyError, OSError):
        return False
