"""The one rule on which files may be read, indexed or written, and why a file cannot be."""

import re
from enum import Enum

from kontext.domain import limits
from kontext.domain.routing.paths import parse_repo_path

_CREDENTIAL_FOLDERS = frozenset({".ssh", ".aws", ".gnupg", ".kube", ".docker"})
_CREDENTIAL_FILE = re.compile(
    r"""
    \.env(?:rc|[._-].*)? | .*\.env
    | .*\.(?:pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|tfstate|tfvars)
    | id_(?:rsa|dsa|ecdsa|ed25519)(?!.*\.pub\Z).*
    | [._]netrc | \.(?:npmrc|pypirc|pgpass|htpasswd|git-credentials|dockercfg|vault-token)
    | \.?credentials(?:\.(?:json|ya?ml|toml|ini|xml|txt|csv))?
    | \.?secrets?\.(?:json|ya?ml|toml|ini|txt)
    | (?:service[-_]?account|client_secret).*\.json
    """,
    re.VERBOSE | re.DOTALL,
)
_TEMPLATE_ENDINGS = (".example", ".sample", ".template")


class FileError(Enum):
    ABSENT = "it does not exist"
    IS_LINK = "it is a symlink or lies behind one, and those are not followed"
    IS_FOLDER = "it is a folder"
    NOT_REGULAR = "it is not a regular file"
    NOT_FETCHED = "this partial clone has not fetched it"
    NOT_TEXT = "it is not text"
    TOO_LARGE = "it is larger than the limit of {} MiB"
    OUTSIDE = "it is not inside the checkout"
    IN_GIT_DIR = "it is inside .git"
    CREDENTIALS = "it is an environment, key or credential file"
    IGNORED = "git ignores it"
    UNTRACKED = "it is untracked, outside the workspace"
    NO_PERMISSION = "permission denied"
    NAME_TOO_LONG = "file name too long"
    IO_ERROR = "input/output error"

    def describe(self, size_limit: int = limits.DOCUMENT_BYTES) -> str:
        return self.value.format(size_limit >> 20)

    def __str__(self) -> str:
        return self.describe()


def check_off_limits(resolved: str) -> FileError | None:
    """Why a checkout's file, given by its resolved path, is off limits; None if it is not."""
    path = parse_repo_path(resolved)
    if path is None:
        return FileError.OUTSIDE
    *folders, name = path.lower().split("/")
    if ".git" in (*folders, name):
        return FileError.IN_GIT_DIR
    is_secret = _CREDENTIAL_FILE.fullmatch(name) and not name.endswith(_TEMPLATE_ENDINGS)
    if is_secret or ".env" in folders or not _CREDENTIAL_FOLDERS.isdisjoint(folders):
        return FileError.CREDENTIALS
    return None


def check_untracked_file(*, in_workspace: bool, is_ignored: bool) -> FileError | None:
    """Tracked files and entries are served anywhere; other files only within the workspace."""
    if not in_workspace:
        return FileError.UNTRACKED
    return FileError.IGNORED if is_ignored else None
