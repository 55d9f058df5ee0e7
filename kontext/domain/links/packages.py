"""A package's own records are related to its files, for no other reason than where they lie."""

from collections.abc import Sequence

from kontext.domain.knowledge.layout import FolderUse
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.ranking import Link
from kontext.domain.links.scores import LinkReason
from kontext.domain.links.source_files import is_own_code
from kontext.domain.records.globs import Focus
from kontext.domain.routing.paths import basename, is_within


def link_packages(knowledge: CheckoutKnowledge, foci: Sequence[Focus]) -> list[Link]:
    """The innermost package's come first, newest first. They follow every link with evidence."""
    places = [focus.path for focus in foci if focus.is_folder or is_own_code(focus.path)]
    packages = {folder: FolderUse().package_of(folder) for folder in knowledge.entry_folders}
    around = [
        folder
        for folder, package in packages.items()
        if package and not (folder.is_mixed and not folder.form)
        if not basename(package).startswith(".")  # A tool keeps the whole checkout's records there.
        if any(is_within(place, package) for place in places)
    ]
    return [
        Link(
            entry.file,
            (LinkReason("package", f"a record of `{packages[folder]}`"),),
            False,
            False,
            0,
        )
        for folder in sorted(around, key=lambda folder: -len(packages[folder]))
        for entry in knowledge.catalog.active
        if not entry.paths and folder.holds(entry.file) and knowledge.catalog.applies(entry)
    ]
