"""The refusals and notes of `why`, and of search by meaning."""

from kontext.domain.refusals import Reason

LONG_RANGE = Reason(
    "limit", "Only the newest {count} commits of the range were read.", "Narrow it."
)
EMPTY_RANGE = Reason(
    "empty_range",
    "{end} has no commit that {start} lacks, merges aside.",
    "A range names its older end first.",
)
NO_EXTRA = Reason(
    "extra_missing",
    "Search by meaning needs the `semantic` extra, which is not installed.",
    "Install kontext again with `[semantic]` after its path or URL.",
)
MODEL_NOT_FETCHED = Reason(
    "bad_model",
    "{name} could not be fetched from the model hub: {cause}.",
    "Try again, or give a folder that has it: `kontext semantic on FOLDER`.",
)
BAD_MODEL = Reason(
    "bad_model",
    "Search by meaning was not switched on: {cause}.",
    "Give a folder with tokenizer.json and onnx/model_quantized.onnx, or none to fetch them.",
)
WORDS_ONLY = Reason(
    "bad_model",
    "Search goes by words alone, because {cause}.",
    "Run `kontext semantic on` to mend that, or `kontext semantic off`.",
)
PARTLY_EMBEDDED = Reason(
    "limit",
    "{lacking} of {texts} texts have no vector yet, and are found by their words alone.",
    "Each search adds some, and `kontext semantic on` adds all.",
)
