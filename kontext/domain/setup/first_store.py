"""The files of a new store, and the reasons not to start one."""

import json
from collections.abc import Sequence
from shlex import quote
from typing import Any

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.layout import EntryFolder, FolderUse
from kontext.domain.knowledge.settings import DEFAULT_STORE, Settings
from kontext.domain.records.entry import Entry
from kontext.domain.refusals import Reason, Refusal
from kontext.domain.routing.topology import Checkout

STORE_ON_BRANCH = Reason(
    "store_elsewhere",
    "Branch {branch} already has a store, so a second was not started.",
    "Bring it here with `git merge {quoted}`, or start another with `kontext init --force`.",
)
STORE_IN_WORKTREE = STORE_ON_BRANCH._replace(
    cause="The worktree {root} already has a store, so a second was not started.",
    next_step="Commit it there and merge it here, or start another with `kontext init --force`.",
)
STORE_IN_HEAD = STORE_ON_BRANCH._replace(
    cause="HEAD has a store that is not checked out, so a second was not started.",
    next_step="Run `git sparse-checkout add .ai` in a sparse checkout, "
    "else `git checkout HEAD -- .ai`.",
)
STORE_IGNORED = Reason(
    "store_ignored",
    "git ignores {folder}/, so new entries would never reach the team.",
    "Remove the rule that this names: git check-ignore -v {probe}",
)


ATTRIBUTES_FILE = f"{DEFAULT_STORE}/.gitattributes"
SETTINGS_FILE = layout.SETTINGS_FILES[1]

_UNION = b"confirmations.log merge=union"
_SETTINGS = f"""\
# Team knowledge for people and coding agents: one Markdown file an entry, in decisions/,
# conventions/, learnings/, incidents/ and architecture/. Every setting is optional.

[brief]
budget_tokens = {Settings().budget_tokens}
"""


def explain_existing_store(branch: str | None, worktrees: Sequence[Checkout]) -> Refusal | None:
    """Refuse to start a second store. `branch` is one that already has a store, if any does."""
    if branch == "HEAD":
        return STORE_IN_HEAD()
    if branch:
        return STORE_ON_BRANCH(branch=branch, quoted=quote(branch))
    return next((STORE_IN_WORKTREE(root=w.root) for w in worktrees if w.has_store), None)


def choose_adr_folder(
    entry_folders: Sequence[EntryFolder], entries: Sequence[Entry], use: FolderUse
) -> str | None:
    """The ADR folder that new decisions should join.

    A declared one; else, of the checkout's own, the one written to last; else the fullest.
    """
    inside = {folder: [e for e in entries if folder.holds(e.file)] for folder in entry_folders}

    def preference(folder: EntryFolder) -> tuple[Any, ...]:
        recency = () if use.package_of(folder) else use.recency(inside[folder])
        return not folder.is_guess, recency, len(inside[folder]), -len(folder.path)

    # Naming a folder that also holds other documents would make decisions of those.
    whole = [
        entry_folder
        for entry_folder in entry_folders
        if entry_folder.holds_adrs and not (entry_folder.is_mixed or entry_folder.form)
    ]
    real = [s for s in whole if s.path.isprintable() and (inside[s] or not s.is_guess)]
    best = max(sorted(real), key=preference, default=None)
    return best.path if best else None


def has_package_records(entry_folders: Sequence[EntryFolder], adopted: str, use: FolderUse) -> bool:
    """Whether naming the adopted folder in the settings would take a package's decisions away."""
    others = (folder for folder in entry_folders if folder.path != adopted)
    return any(use.package_of(folder) for folder in others if not (folder.is_mixed or folder.form))


def plan_first_files(adr_folder: str | None, attributes: bytes) -> dict[str, bytes]:
    """The files in the order to write them. The settings make it a store, so they come last."""
    files = {}
    if _UNION not in map(bytes.strip, attributes.splitlines()):
        gap = b"\n" if attributes and not attributes.endswith(b"\n") else b""
        files[ATTRIBUTES_FILE] = attributes + gap + _UNION + b"\n"
    settings = _SETTINGS
    # As a setting, `decisions` would mean the store's own folder; at the root it is found by name.
    if adr_folder not in (None, layout.KIND_FOLDERS["decision"]):
        settings += (
            f"\n[store.kinds.decision]\npath = {json.dumps(adr_folder, ensure_ascii=False)}\n"
        )
    return files | {SETTINGS_FILE: settings.encode()}
