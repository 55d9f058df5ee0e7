"""The records repositories nearby that a checkout mentions, and does not inherit."""

import re
from collections.abc import Iterator
from shlex import join

from kontext.adapters.git.file_search import find_matching_lines
from kontext.adapters.git.nearby import recall_remotes
from kontext.adapters.user_sources import read_personal_sources
from kontext.app.call import Call
from kontext.app.sharing.nearby import find_nearby_clones, select_records_repositories
from kontext.domain.knowledge.layout import is_foreign
from kontext.domain.refusals import Refusal
from kontext.domain.routing.remotes import identify_remotes, make_mention_pattern
from kontext.domain.sharing import reasons
from kontext.domain.sharing.inheritance import Inheritance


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
    for pattern, (url, clone) in urls.items():
        file = next((f for f in files if re.search(f"(?im){pattern}", lines[f])), None)
        if file and select_records_repositories(call, checkout, [clone]):
            command = join(["kontext", "inherit", "--remote", url])
            yield reasons.NOT_NAMED(file=file, url=url, root=clone.root, command=command)
