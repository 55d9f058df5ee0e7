"""What a checkout is called, and which names in its records' `applies_to` are its own files."""

from kontext.adapters.git.nearby import recall_remotes
from kontext.app.call import Call
from kontext.app.notes import attempt_quietly
from kontext.domain.knowledge.audience import (
    apply_paths,
    list_repository_names,
    select_paths,
    withhold_rules,
)
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View


def read_repository_names(call: Call, view: View) -> list[str]:
    remotes = recall_remotes(call.repository(view), view.dirs.common_dir)
    return list_repository_names(remotes, view.dirs)


def resolve_applies_to(call: Call, knowledge: CheckoutKnowledge) -> CheckoutKnowledge:
    """Let the records whose `applies_to` names files of their own checkout govern those."""
    reader, names = call.reader(knowledge.view), knowledge.catalog.unclear_names

    def select() -> list[str]:
        name, key = f"{reader.view.mode.value}:applies-to", [reader.files_stamp(), names]
        cache = reader.repository.cache
        return cache.remember(name, key, lambda: select_paths(names, reader.tracked()))

    resolved = apply_paths(knowledge, attempt_quietly(select, []))
    return withhold_rules(resolved, read_repository_names(call, knowledge.view))
