"""The one rule on which files may be read, indexed or written."""

import re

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


def withheld(resolved: str) -> str | None:
    """Why a checkout's file, given by its resolved path, is off limits; None if it is not."""
    path = parse_repo_path(resolved)
    if path is None:
        return "it is not inside the checkout"
    *folders, name = path.lower().split("/")
    if ".git" in (*folders, name):
        return "it is inside .git"
    is_secret = _CREDENTIAL_FILE.fullmatch(name) and not name.endswith(_TEMPLATE_ENDINGS)
    if is_secret or ".env" in folders or not _CREDENTIAL_FOLDERS.isdisjoint(folders):
        return "it is an environment, key or credential file"
    return None
