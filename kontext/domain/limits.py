"""The sizes past which input is refused or skipped at once."""

DOCUMENT_BYTES = 1024 * 1024
CONFIRMATIONS_BYTES = 16 * 1024 * 1024
BLAMED_BYTES = 64 * 1024 * 1024
CAPTURE_BYTES = 64 * 1024
HOOK_TEXT_CHARACTERS = 128 * 1024  # of a prompt or a shell command
PATH_BYTES = 4 * 1024
PATHS_PER_TOOL_CALL = 1000
SUBMODULE_DEPTH = 8
GLOB_EXPANSIONS = 1000
HISTORY_COMMITS = 50_000
LINKED_COMMITS = 10_000  # the newest, which are all that links and renumbering read
TRANSCRIPT_BYTES = 16 * 1024 * 1024  # that a hook searches, from the end
