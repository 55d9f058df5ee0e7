"""Why an export is refused, and what its answer should mention."""

from kontext.domain.refusals import Reason

IN_THE_WAY = Reason(
    "file_in_the_way",
    "Nothing was written, because {file} is in the way: {cause}.",
    "Move it, then run: kontext export {host} --write",
)
UNCOMMITTED_EDIT = Reason(
    "would_lose_text",
    "Nothing was written, because {file} has an uncommitted edit that an export would drop: "
    "{edit}.",
    "Put what should stay into an entry or a rules file of your own, delete this file, then run: "
    "kontext export {host} --write",
)
RULE_IN_DOUBT = Reason(
    "would_lose_rule",
    "Nothing was written, because {file} would lose the rule of {entry}, which may still hold: "
    "{cause}.",
    "Mend that, or delete the exported file if the rule should go, then run: "
    "kontext export {host} --write",
)
LEFT_OUT = Reason(
    "left_out",
    "Left out, for want of room in the file that is always loaded: {count} with no `paths`.",
    "Give an entry `paths` to have it exported.",
)
IGNORED = Reason(
    "export_ignored",
    "git ignores {file}, so no cloud agent or reviewer will see it.",
    "Remove the rule that `git check-ignore -v` names.",
)
