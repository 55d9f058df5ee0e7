"""The records repositories nearby that a checkout does not inherit, and how it could."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from shlex import join

from kontext.adapters.git.file_search import find_matching_lines
from kontext.adapters.git.nearby import FoundClone, recall_remotes
from kontext.adapters.user_sources import read_personal_sources
from kontext.app.call import Call
from kontext.app.notes import attempt_quietly
from kontext.app.sharing.nearby import (
    find_nearby_clones,
    list_clone_files,
    list_folders_beside,
    list_trusted_remotes,
    select_records_repositories,
)
from kontext.domain.knowledge.layout import is_foreign
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.remotes import have_same_owner, identify_remotes, make_mention_pattern
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing import reasons
from kontext.domain.sharing.inheritance import Inheritance
from kontext.domain.sharing.records_repository import seems_records_repository

_MOST_OF_OTHER_OWNERS = 3


def suggest_sources(call: Call, inheritance: Inheritance) -> Iterator[Refusal]:
    heir, nodes = inheritance.heir, inheritance.graph.values()
    checkout, repository = heir.view.checkout, call.repository(heir.view)
    personal = read_personal_sources(call.session.environment, repository.cache)
    if checkout is None or checkout._defect or not (heir.settings.discover and personal.discover):
        return
    known = identify_remotes(edge.setting.source for node in nodes for edge in node.edges)
    for node in nodes:
        known.update(recall_remotes(repository, node.knowledge.view.dirs.common_dir))
    nearby = find_nearby_clones(call, checkout)
    clones = [each for each in nearby if each.remotes and known.isdisjoint(each.remotes)]
    records = select_records_repositories(call, checkout, clones, by_names=True)
    urls = {
        make_mention_pattern(identity): (url, clone)
        for clone in clones
        for identity, url in clone.remotes.items()
        if clone.root in records and not identity.startswith("/")
    }
    lines = find_matching_lines(repository.git, None, "|".join(urls), ()) if urls else {}
    files = sorted((file for file in lines if not is_foreign(file)), key=lambda f: f.count("/"))
    unnamed = {clone.root: (url, clone) for url, clone in reversed(urls.values())}
    for pattern, (url, clone) in urls.items():
        file = next((f for f in files if re.search(f"(?im){pattern}", lines[f])), None)
        if file and select_records_repositories(call, checkout, [clone]):
            unnamed.pop(clone.root, None)
            yield reasons.NOT_NAMED(
                file=file, url=url, root=clone.root, command=_format_command(url)
            )
    yield from islice(_name_other_owners(call, checkout, unnamed), _MOST_OF_OTHER_OWNERS)


def _name_other_owners(
    call: Call, checkout: Checkout, clones: Mapping[str, tuple[str, FoundClone]]
) -> Iterator[Refusal]:
    """Those next door that discovery passed over for their owner, as it does for a fork.

    Nobody has approved them, so only their files' names are read.
    """
    own = [each for each in list_trusted_remotes(call, checkout) if not each.startswith("/")]
    beside = list_folders_beside(call, checkout)
    for root, (url, clone) in sorted(clones.items()) if own else ():
        is_own = any(have_same_owner(one, other) for one in own for other in clone.remotes)
        if paths.parent(root) in beside and not is_own:
            files = attempt_quietly(partial(list_clone_files, call, root), [])
            if seems_records_repository(files):
                yield reasons.OTHER_OWNER(root=root, command=_format_command(url))


def _format_command(url: str) -> str:
    return join(["kontext", "inherit", "--remote", url])
