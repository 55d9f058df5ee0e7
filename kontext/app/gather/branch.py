"""The files that the work on a branch has touched so far."""

from kontext.adapters.git import directories, index, link_sources
from kontext.app.gather.notes import Notes
from kontext.app.gather.topology import Call
from kontext.domain.knowledge.fallback_branch import fallback_branches
from kontext.domain.knowledge.snapshot import CheckoutKnowledge


def files_changed_on_branch(call: Call, knowledge: CheckoutKnowledge) -> list[str]:
    """Uncommitted ones first; then those committed since it left the default branch."""
    repository, head = call.repository(knowledge.view), knowledge.head

    def committed() -> list[str]:
        default = fallback_branches(repository.branches(), None)[:1]
        if not head or not default or default[0][1] == head:
            return []
        fork = repository.git.line("merge-base", default[0][1], head)
        return (fork and link_sources.files_changed(repository.git, fork, head)) or []

    def gather() -> list[str]:
        key = [head, *directories.refs_stamp(repository.dirs)]
        earlier = repository.cache.remember("branch-files", key, committed)
        return list(dict.fromkeys([*index.changed(repository.git), *earlier]))

    return Notes().attempt(gather, [])
