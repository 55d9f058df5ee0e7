"""The agents' rules files that apply to some paths of a checkout."""

from collections.abc import Sequence

from kontext.app.call import Call
from kontext.domain.knowledge.snapshot import View
from kontext.domain.knowledge.well_known_files import list_rule_folders, rule_applies
from kontext.domain.records.globs import Focus
from kontext.domain.routing import paths


def find_rules_files(call: Call, view: View, foci: Sequence[Focus]) -> list[str]:
    """The nearest first, whether or not they may be served."""
    reader = call.reader(view)
    submodules = call.relations().declared_submodules(view.checkout) if view.checkout else {}
    packages = list_rule_folders([focus.path for focus in foci], submodules)
    rules = [(p, *rule) for p in packages for rule in reader.rule_scopes(p).items()]
    if any(globs for *_, globs in rules) and any(f.is_folder or f.is_glob for f in foci):
        foci = [focus.with_contents(call.notes.attempt(reader.tracked, ())) for focus in foci]
    return list(
        {file: None for package, file, globs in rules if rule_applies(globs, package, foci)}
    )


def find_holder(call: Call, view: View, file: str) -> tuple[View, str]:
    """The view that git can be asked about a file in, since `.claude` may be a submodule."""
    [found] = call.locate([paths.join(view.root, file)], None, exact=True)
    if found.checkout is None or found.checkout.root == view.root:
        return view, file
    return call.view(found.checkout), found.path
