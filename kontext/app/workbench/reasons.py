"""What the workbench's server can refuse, in words."""

from kontext.domain.refusals import Reason

_OPEN_THE_ADDRESS = "Open the address that `kontext workbench` printed; it changes at each start."

PORT_UNAVAILABLE = Reason(
    "port_unavailable",
    "Port {port} cannot be used: {cause}.",
    "Give another with `--port`, or `--port 0` for any that is free.",
)
NO_TOKEN = Reason("bad_token", "This request lacks the workbench's token.", _OPEN_THE_ADDRESS)
FOREIGN = Reason("foreign_request", "The {header} `{value}` is not this server.", _OPEN_THE_ADDRESS)
TOO_LARGE = Reason(
    "limit", "The request is over {limit} bytes.", "Commit a long text, and add it as an asset."
)
NOT_AN_OBJECT = Reason(
    "bad_argument", "The request's body is not a JSON object.", "Send the arguments as one."
)
NOT_OFFERED = Reason(
    "unknown_operation", "The workbench does not offer `{name}`.", "Use the command line for it."
)
NO_QUESTION = Reason(
    "unknown_question",
    "The agent is not waiting for that answer.",
    "It was already answered, or the turn has ended.",
)
NOT_ASKED = Reason(
    "not_asked", "`{name}` has not said yet what it offers.", "Ask for its modes and models."
)
CLOSING = Reason("closing", "The workbench is stopping.", "Start it again, and send this then.")
NO_CHECKOUT = Reason(
    "no_owner",
    "The workbench was started in {start}, which is in no git checkout.",
    "Start it in one, or name one: `kontext -C DIR workbench`.",
)
CHANGED = Reason(
    "changed_meanwhile",
    "The {what} has changed since you read it, so nothing was done.",
    "Read it again first.",
)
NOTHING_TO_UNDO = Reason(
    "nothing_to_undo", "The workbench has restarted since that was removed.", "Add it again."
)
INHERITED_AT_PIN = Reason(
    "off_pin",
    "This is the submodule's present version. Its superproject inherits the one at the pinned "
    "commit {commit}, which is {status}.",
    "Commit the submodule's new pin there to inherit this one.",
)
SOME_UNREADABLE = Reason("unreadable", "{count} could not be read.", "Repositories says why.")
