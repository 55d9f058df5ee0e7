"""The rules files and modules around a focus."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from kontext.app.knowledge.view import View
from kontext.domain.knowledge import landmarks
from kontext.domain.knowledge.globs import Focus, glob
from kontext.domain.routing import paths
from kontext.domain.routing.references import defused

_MOST_MODULES = 6
_MOST_FOLDERS = 64


def is_served(view: View, file: str) -> bool:
    """Whether `read` would open a file that exists: tracked, or at least not ignored."""
    if view.commit or file in view.landmarks.files:
        return True
    repository, call = view.repository, view.call
    if call.attempt(lambda: repository.is_tracked(file), False):
        return True
    if not call.atlas.in_workspace(view.checkout):
        return False
    return call.attempt(lambda: not repository.is_ignored(file), False)


def rules_files(view: View, foci: Sequence[Focus]) -> list[str]:
    """References to the rules files that apply, the nearest first."""
    around = landmarks.folders_around(focus.path for focus in foci)[-_MOST_FOLDERS:]
    if checkout := view.checkout:  # a submodule speaks for its own folders
        around = [f for f in around if not view.call.atlas.mount_covering(checkout, f)]
    named = [paths.join(folder, name) for folder in around for name in landmarks.RULES_FILES]
    found = [*filter(view.tree.is_file, named), *_scoped_rules(view, foci)]
    return [view.file_ref(file) for file in found if is_served(view, file)]


def _scoped_rules(view: View, foci: Sequence[Focus]) -> Iterator[str]:
    scans = (view.tree.scan(folder).items() for folder in landmarks.RULES_FOLDERS)
    stamps = {
        file: stamp for scan in scans for file, stamp in scan if file.endswith((".md", ".mdc"))
    }

    def read() -> dict[str, Sequence[str] | None]:
        from kontext.domain.documents.config import rule_globs

        texts = {file: view.text(file) for file in sorted(stamps)}
        return {file: rule_globs(text) for file, text in texts.items() if text is not None}

    scopes = view.repository.cache.remember(f"{view.slot}:rules", stamps, read) if stamps else {}
    for file, patterns in scopes.items():
        if patterns is None or any(
            glob(p).overlaps(view.with_contents(f)) for p in patterns for f in foci
        ):
            yield file


def modules(view: View, foci: Sequence[Focus]) -> list[str]:
    """From manifests and READMEs: the module that holds each focus, or with none, the top ones."""
    marked: dict[str, list[str]] = {}
    for file in view.landmarks.files:
        folder, _, name = file.rpartition("/")
        if name in landmarks.MANIFESTS or name in landmarks.READMES:
            marked.setdefault(folder, []).append(name)
    if foci:
        around = (landmarks.folders_around([focus.path]) for focus in foci)
        nearest = [next((f for f in folders if f in marked), None) for folders in around]
        chosen = [folder for folder in dict.fromkeys(nearest) if folder is not None]
    else:
        built = [f for f, names in marked.items() if not f or set(names) & set(landmarks.MANIFESTS)]
        chosen = sorted(built, key=lambda folder: (folder.count("/"), folder))
    return [_describe(view, folder, marked[folder]) for folder in chosen[:_MOST_MODULES]]


def _describe(view: View, folder: str, names: list[str]) -> str:
    from kontext.domain.knowledge.modules import describe_manifest, describe_readme

    manifest = next((name for name in landmarks.MANIFESTS if name in names), None)
    readme = next((name for name in landmarks.READMES if name in names), None)
    said = manifest and describe_manifest(manifest, view.text(paths.join(folder, manifest)) or "")
    if readme and ":" not in (said or ""):
        prose = describe_readme(view.text(paths.join(folder, readme)) or "")
        said = ": ".join(filter(None, [said, prose]))
    ref = view.file_ref(paths.join(folder, readme or manifest or ""))
    return f"{ref} {defused(said)}" if said else ref
