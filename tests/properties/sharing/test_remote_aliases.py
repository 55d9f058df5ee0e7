"""What a remote's URL stands for. Git is the oracle for `insteadOf`."""

import pytest

from kontext.domain.routing.remote_aliases import (
    SshHost,
    find_ssh_login,
    list_spellings,
    replace_ssh_host,
    rewrite_url,
)
from tests.repos import git, new_repo


def test_the_rule_that_git_would_choose_applies(tmp_path):
    root = new_repo(tmp_path, {"a": ""})
    rules = [("g:", "one:"), ("g:a/", "two:"), ("g:", "late:"), ("one:", "again:"), ("a/", "g:")]
    for start, replacement in rules:
        git(root, "config", "--add", f"url.{replacement}.insteadOf", start)
    for url in ("g:x", "g:a/x", "G:x", "a/x", "one:x", "other:x"):
        assert rewrite_url(url, rules) == git(root, "ls-remote", "--get-url", url)


@pytest.mark.parametrize(
    ("written", "expanded", "shared_first"),
    [
        ("gh:a/x", "git@github.com:a/x", ["github.com/a/x", "gh/a/x"]),
        ("a/x", "https://git.corp/a/x", ["git.corp/a/x"]),
        ("git@git.corp-me:a/x", "git@git.corp:a/x", ["git.corp/a/x", "git.corp-me/a/x"]),
        ("git@git.corp:a/x", "git@10.0.0.5:a/x", ["git.corp/a/x", "10.0.0.5/a/x"]),
        ("https://git.corp/a/x", "/mirror/x", ["git.corp/a/x"]),
        ("https://github.com/evil/x", "https://git.corp/a/evil/x", ["github.com/evil/x"]),
    ],
)
def test_a_shorthand_gives_way_and_a_mirror_does_not(written, expanded, shared_first):
    assert list(list_spellings(written, expanded)) == shared_first


def test_an_ssh_url_works_without_its_alias():
    usual, other = SshHost("git.corp", "git", "22"), SshHost("git.corp", "ann", "7999")
    assert replace_ssh_host("work:a/x", usual) == "git@git.corp:a/x"
    assert replace_ssh_host("work:a/x", other) == "ssh://git.corp:7999/a/x"
    assert replace_ssh_host("ssh://git@work:2/a/x", other) == "ssh://git@git.corp:2/a/x"
    assert find_ssh_login("ssh://git@work:2/a/x") == "git@work"
    assert not any(map(find_ssh_login, ("https://work/a/x", "git@github.com:a/x", "/work:a")))
