"""`Host`, the record in which each host's module says all that is particular to that host.

Most hosts imitate the hooks of Claude Code. The names and shapes that they share are called the
common form here, and a host states only how it differs from that.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum, Flag, auto
from typing import Literal, NamedTuple

from kontext.domain.hosts.fields import Fields
from kontext.domain.hosts.transcripts import TurnStep

PROGRAM = "kontext"
EVERYTHING = "**"  # the glob of an exported rule that holds for every file
HIDES_TOOLS = "hides kontext's tools behind a search"


class JsonExtension(Flag):
    """A departure from plain JSON in UTF-8, which kontext can read and some hosts cannot."""

    COMMENT = auto()
    TRAILING_COMMA = auto()
    BYTE_ORDER_MARK = auto()
    UTF_16 = auto()
    ANY = COMMENT | TRAILING_COMMA | BYTE_ORDER_MARK | UTF_16


class ServerSetting(NamedTuple):
    """A value in the server's own table, without which its tools go unseen or unused."""

    keys: tuple[str, ...]
    value: object
    lack: str  # what the host does when the value is not set


class Plugin(NamedTuple):
    """A whole file that kontext writes, for a host whose hooks are code and not settings."""

    mark: str  # shows that kontext wrote the file
    source: str
    # The versions that releases have written. Any other has a person's edit, and is never replaced.
    earlier_fingerprints: frozenset[str] = frozenset()


class HooksFile(NamedTuple):
    """Where and how `connect --hooks` asks the host for events."""

    file: str
    flag: str  # the word after `--host` in each command
    events: Mapping[str, str | None]  # each with its matcher
    layout: Literal["nested", "flat"] | Plugin = "nested"
    timeout: int = 30  # in the host's own unit
    rejects: JsonExtension = JsonExtension.UTF_16
    released: tuple[str, str] | None = None  # an event, and a narrower matcher that a release wrote


class Moment(Enum):
    """The point in a session at which an event is sent, whatever the host calls it."""

    START = auto()
    SUBAGENT_START = auto()
    PROMPT = auto()
    TURN_START = auto()  # a prompt, at which the host takes no reply
    BEFORE_TOOL = auto()
    AFTER_TOOL = auto()
    COMPACTION = auto()  # no start need follow, so the brief must come with the next reply
    CONTEXT_LOST = auto()  # what hooks have told is gone, but the brief is not owed
    TURN_END = auto()
    SUBAGENT_END = auto()


ENDINGS = (Moment.TURN_END, Moment.SUBAGENT_END)


COMMON_MOMENTS = {
    "SessionStart": Moment.START,
    "SubagentStart": Moment.SUBAGENT_START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_TOOL,
    "PostToolUse": Moment.AFTER_TOOL,
    "PostToolUseFailure": Moment.AFTER_TOOL,
    "PreCompact": Moment.COMPACTION,
    "PostCompact": Moment.CONTEXT_LOST,
    "Stop": Moment.TURN_END,
    "SubagentStop": Moment.SUBAGENT_END,
}


def list_common_events(
    reading: str, editing: str, compaction: str, *, reports_failures: bool = True
) -> dict[str, str | None]:
    """The events to ask for, given matchers for the tools that read and for those that edit."""
    events = dict.fromkeys(["SessionStart", "SubagentStart", "UserPromptSubmit"])
    events["PreToolUse"] = "|".join(filter(None, [reading, editing, "Bash"]))
    events["PostToolUse"] = f"{editing}|Bash"
    if reports_failures:  # A command that fails may have changed files first.
        events["PostToolUseFailure"] = "Bash"
    return events | dict.fromkeys([compaction, "Stop", "SubagentStop"])


def build_common_reply(name: str, moment: Moment, text: str) -> Fields:
    """At the end of a turn, the agent hears a reply only if that keeps it working."""
    if moment in ENDINGS:
        return {"decision": "block", "reason": text}
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}


def build_doubled_reply(name: str, moment: Moment, text: str) -> Fields:
    """The common reply, with the text again at the top level for hosts that look only there."""
    reply = build_common_reply(name, moment, text)
    return reply if moment in ENDINGS else {**reply, "additionalContext": text}


class Notice(str):
    """Words for the user at the end of a turn, which are no reason to keep the agent working."""


class Dialect(NamedTuple):
    """What a host calls its events, and how it takes a reply."""

    moments: Mapping[str, Moment] = COMMON_MOMENTS  # without events whose reply the host would drop
    # It is given the event's name and moment, and the text for the agent.
    build_reply: Callable[[str, Moment, str], Fields] = build_common_reply
    is_asked_before_tools: bool = True
    shows_notices: bool = True  # Otherwise the agent gets them, to pass on.
    may_send_copies: bool = True  # of one event, because it loads several files of hooks
    compaction_mark: bytes = b""  # in its transcript, if it compacts without an event
    is_briefed_at_prompt: bool = False  # This event brings the brief, since no start has.


class ToolNames(NamedTuple):
    """What a host calls its tools and their arguments, beside `Bash` and `file_path`."""

    shells: tuple[str, ...] = ()  # the tools that run a command, in lower case
    paths: tuple[str, ...] = ()  # the arguments that hold one path
    path_lists: tuple[str, ...] = ()  # the arguments that hold several
    edit_lists: tuple[str, ...] = ()  # the arguments that hold objects, each with a path


class RulesLoading(NamedTuple):
    """When a host that runs hooks loads its rules files, and how its transcript shows that."""

    tool: str  # that loads the rules of a file, in every version of the host
    # Whether a transcript is this host's, of a session that began in this root.
    has_begun_in: Callable[[str, str], bool]
    locate_transcript: Callable[[str, str | None], str]  # a subagent's, given its session's
    marks: tuple[bytes, ...]  # Each row that loads rules has one.
    compaction_mark: bytes
    list_loaded: Callable[[Fields], Mapping[str, str]]  # the texts in a row, by their files' paths
    # Where a session's transcript would be, given the environment, if events do not say.
    guess_transcript: Callable[[str, Mapping[str, str]], str] = lambda *_: ""


class RulesFormat(NamedTuple):
    """Where a host looks for path-scoped rules, which `export` writes."""

    folder: str
    suffix: str
    # It is given the rule's globs, which need no escapes, and the tracked files.
    build_front_matter: Callable[[Sequence[str], Sequence[str]], list[str]]
    matches_at_any_depth: bool = False  # a reader puts `**/` before each glob, and nothing stops it
    loading: RulesLoading | None = None


class Surroundings(NamedTuple):
    """Where to find a host's other files, which may show whose words a transcript holds."""

    transcript: str
    home: str  # the host's own folder
    roots: Sequence[str]  # the folders whose settings the conversation may have had
    read_files: Callable[[str, str], list[str]]  # the texts that a glob finds from a folder


class TranscriptFormat(NamedTuple):
    """Where a host keeps its conversations, which have a JSON object on each line."""

    is_own_row: Callable[[Fields], bool]
    read_steps: Callable[[Fields], Iterator[TurnStep]]
    home: str  # the host's own folder, beginning with `~`
    home_variable: str  # the environment variable that moves that folder
    # Globs, from that folder, for the folders that may hold the conversations of these checkouts.
    list_folders: Callable[[Sequence[str]], Sequence[str]]
    files: str  # a glob, from each of those folders
    # The checkout that such a folder belongs to, given its name, the text of its `root_file` and
    # the checkouts. It is empty if only the rows can say, and None if the folder is to be skipped.
    find_root: Callable[[str, str, Sequence[str]], str | None] = lambda *_: ""
    root_file: str | None = None
    # A glob, from the host's own folder, for its private notes on a checkout.
    locate_memories: Callable[[str], str] | None = None
    # It leaves out the rows that only those around them show to be nobody's words, or copies.
    select_rows: Callable[[Iterator[Fields], Surroundings | None], Iterator[Fields]] = (
        lambda rows, _: rows
    )


AgentDialect = Literal["acp", "opencode"]
"""How an agent receives the system prompt: over the protocol, or in OpenCode's configuration."""


class AgentPreset(NamedTuple):
    """How tasks start the host over the Agent Client Protocol."""

    command: tuple[str, ...]
    install_command: str
    rank: int  # of the agents that are installed, the lowest is the default
    dialect: AgentDialect = "acp"


class Host(NamedTuple):
    name: str  # as commands take it
    title: str  # as messages give it
    # What `connect` writes and says.
    files: tuple[str, ...]  # the first that exists is edited; failing that, the last is made
    next_step: str
    servers_key: str = "mcpServers"
    server_type: str | None = None
    server_arguments: tuple[str, ...] = ("mcp",)
    has_one_command_list: bool = False  # the program and its arguments are one list
    settings: tuple[ServerSetting, ...] = ()
    rejects: JsonExtension = JsonExtension.UTF_16
    preamble: str = ""  # it concerns other servers too, so only a new file gets it
    instructions: str | None = None  # for a file of prose, which gets these in place of a server
    hooks: HooksFile | None = None
    # What `hook` reads and replies.
    dialect: Dialect | None = None
    # Hosts run each other's files of hooks, so every host is shown every event, with the word
    # after `--host`. One that knows the event for its own gives its dialect, and the event's fields
    # with any corrections.
    claim_event: Callable[[str, Fields], tuple[Dialect, Fields] | None] | None = None
    field_names: Mapping[str, str] = {}  # the common name for each of its own
    tools: ToolNames = ToolNames()
    client: str = ""  # a part of its MCP client's name, in lower case, where `name` is none
    # What `export`, `learn` and tasks need.
    rules: RulesFormat | None = None
    transcripts: TranscriptFormat | None = None
    agent: AgentPreset | None = None
