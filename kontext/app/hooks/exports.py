"""Leaving out of a hook's reply the entries that the host loads from exported rules files."""

from collections.abc import Collection, Iterable, Sequence

from kontext.adapters.disk.transcripts import read_loaded_rules
from kontext.app.call import Call
from kontext.app.hooks.memory import SessionMemory
from kontext.app.hooks.turn_memory import TurnMemory
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.export.repeats import ExportedRules, select_expected, select_listed
from kontext.domain.export.rules_files import list_exported_entries
from kontext.domain.hosts.events import HookEvent
from kontext.domain.hosts.hook_context import HookLine
from kontext.domain.hosts.host import Moment, RulesFormat
from kontext.domain.hosts.named_files import resolve_path
from kontext.domain.knowledge.settings_reader import parse_rule_globs
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout


class HostRules:
    """The files exported to home, as the host that sent an event loads them."""

    def __init__(self, call: Call, home: Checkout, event: HookEvent, format: RulesFormat) -> None:
        assert format.loading and event.transcript
        self._call, self._home, self._event = call, home, event
        self._format, self._loading = format, format.loading
        self._transcript = format.loading.locate_transcript(event.transcript, event.actor.agent)

    def list_general_entries(self) -> set[str]:
        """The places of the entries that the session's own agent starts with."""
        return self._locate_entries(each.text for each in self._list_expected((), ()))

    def drop_repeats(
        self,
        memory: SessionMemory,
        turn: TurnMemory,
        outermost: Checkout,
        lines: Sequence[HookLine],
    ) -> list[HookLine]:
        """An entry counts as told once the transcript shows it."""
        loaded, known = read_loaded_rules(self._transcript, self._loading), memory.recall(outermost)
        heard = self._locate_entries(loaded.values())
        versions = {line.key: line.version for line in lines if line.place in heard}
        may_wait = not self._event.being_edited
        for each in self._list_expected(loaded, self._list_read()) if may_wait else ():
            key, began = f"//awaited {each.place}", str(turn.began)
            if known.get(key, began) == began:
                heard |= self._locate_entries([each.text])
                versions[key] = began
        if not versions.items() <= known.items():
            memory.claim(outermost, lambda _: (None, versions))
        return [line for line in lines if line.place not in heard]

    def _list_read(self) -> list[str]:
        event = self._event
        is_read = event.moment is Moment.BEFORE_TOOL and event.tool == self._loading.tool
        # A host goes by the path as it was given, so one through a symlink may load nothing.
        located = self._call.locate(event.files if is_read else (), None, exact=True)
        return [it.path for it in located if it.checkout == self._home and it.place in event.files]

    def _list_expected(self, loaded: Collection[str], read: Sequence[str]) -> list[ExportedRules]:
        reader, format = self._call.reader(self._call.view(self._home)), self._format
        files = (file for file in reader.tree.scan(format.folder) if file.endswith(format.suffix))
        texts = {paths.join(self._home.root, file): reader.text(file) for file in files}
        exported = (ExportedRules(at, text, parse_rule_globs(text)) for at, text in texts.items())
        places = {resolve_path(self._home.root, file) for file in loaded}
        return select_expected(exported, places, read, is_subagent=bool(self._event.actor.agent))

    def _locate_entries(self, texts: Iterable[str]) -> set[str]:
        known = read_knowledge(self._call, self._home)
        entries = list_exported_entries(read_inheritance(self._call, known))
        return {paths.join(self._home.root, file) for file in select_listed(entries, texts)}
