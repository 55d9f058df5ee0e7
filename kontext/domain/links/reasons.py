"""Why `link` has nothing to propose."""

from kontext.domain.refusals import Reason

HAS_PATHS = Reason(
    "has_paths", "{ref} states its paths, and none has been renamed.", "Edit {file} to change them."
)
NO_EVIDENCE = Reason(
    "no_evidence",
    "No file firmly cites {ref}, and it names none.",
    "Give it `paths` by hand in {file}.",
)
DISMISSED = Reason(
    "dismissed",
    "Left out, as dismissed in the workbench: {refs}.",
    "Name an entry to have its paths all the same.",
)
NOT_PROPOSED = Reason(
    "bad_argument",
    "`{path}` is no proposed path, so it cannot be left out.",
    "Spell it as the proposal does.",
)
