"""A made-up host, unlike the real ones. Running this file runs kontext with it registered."""

from kontext.__main__ import main
from kontext.domain.hosts.host import (
    Dialect,
    HooksFile,
    Host,
    Moment,
    RulesFormat,
    ToolNames,
    TranscriptFormat,
)
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.hosts.transcripts import Called, Entered, Said


def read_steps(row):
    yield Entered(row["acme_folder"])
    yield Said(row["said"]) if "said" in row else Called("", "scribble_edit", row["call"])


HOST = Host(
    name="acme",
    title="Acme",
    files=(".acme/tools.json",),
    next_step="Start Acme here.",
    servers_key="helpers",
    hooks=HooksFile(".acme/hooks.json", "acme", {"onTool": "peek|terminal"}, layout="flat"),
    dialect=Dialect({"onTool": Moment.BEFORE_TOOL}, lambda _name, _moment, text: {"hint": text}),
    field_names={"acmeEvent": "hook_event_name"},
    tools=ToolNames(shells=("terminal",), paths=("document",)),
    rules=RulesFormat(".acme/rules", ".rule", lambda globs, _: [f"scope: {' '.join(globs)}"]),
    transcripts=TranscriptFormat(
        lambda row: "acme_folder" in row,
        read_steps,
        home="~/.acme",
        home_variable="ACME_HOME",
        list_folders=lambda _: ["chats"],
        files="*.log",
    ),
)

if __name__ == "__main__":
    HOSTS[HOST.name] = HOST  # This stands for the host's line in the registry.
    main()
