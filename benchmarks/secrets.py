"""Secrets found and false alarms beside detect-secrets, and the cost of hostile text."""

import logging
import sys
import time
from collections import Counter
from functools import partial

from benchmarks.measuring import medians_in_turn
from benchmarks.report import Comparison, Table, Tables, compared
from kontext.domain.secrets.redaction import find_secrets, redact
from tests import secret_samples

SEEDS, TARGET = 10, 12
# Each is repeated to make a text in which many matches begin and none ends.
HOSTILE = (
    "token=", "password: ", 'password="', "password=a.", "key", "key:\n ", "://a:", "://a:b@",
    "curl ", "mysql -", "machine a ", "eyJa", "Bearer ", "[0m", "\\", "a", "Private-Lines: 1 ",
    "-----BEGIN " + "PRIVATE KEY-----", "secret>", "- value: ", "authorization:", "pass=(",
    'token="a"\n"', "token='a\n", "<token>\n", "curl \\\n", "kind: Secret\ndata: {", "pw: |\n a",
)  # fmt: skip


def _detectors(folder, samples):
    """For each sample, those of detect-secrets' detectors that report it in any kind of file."""
    try:
        from detect_secrets.core.scan import scan_file
        from detect_secrets.settings import default_settings
    except ImportError:
        sys.exit("The secrets part needs detect-secrets: pip install detect-secrets==1.5.0")
    logging.getLogger("detect-secrets").disabled = True
    with default_settings() as settings:
        # This filter is what would send a finding to its provider.
        settings.disable_filters(
            "detect_secrets.filters.common.is_ignored_due_to_verification_policies"
        )
        found = []
        for sample in samples:
            files = [folder / f"sample{suffix}" for suffix in (".md", ".py", ".yaml")]
            for file in files:
                file.write_text(f"{sample.text}\n")
            found.append({each.type for file in files for each in scan_file(str(file))})
        return found


def _share(flags):
    return f"{sum(flags):,} of {len(flags):,} ({sum(flags) / len(flags):.1%})"


def _accuracy(bench):
    rows, gained, lost = [], Counter(), Counter()
    for half, held_out in (("Development", False), ("Held-out", True)):
        secrets = secret_samples.secrets(held_out=held_out, seeds=bench.size(SEEDS))
        harmless = secret_samples.look_alikes(held_out=held_out, seeds=1)
        gone = [secret_samples.is_gone(each, redact(each.text)[0]) for each in secrets]
        alarms = [bool(find_secrets(each.text)) for each in harmless]
        for what, samples, ours, extra in (
            ("secrets found", secrets, gone, gained),
            ("false alarms", harmless, alarms, lost),
        ):
            theirs = _detectors(bench.folder, samples)
            rows.append((f"{half} half: {what}", _share(ours), _share(list(map(bool, theirs)))))
            for is_ours, detectors in zip(ours, theirs, strict=True):
                extra.update(() if is_ours else detectors)
    added = [(name, gained[name], lost[name]) for name in sorted(gained | lost)]
    return [
        Table(("Samples", "kontext", "detect-secrets"), rows),
        Table(("Adding its detector", "More secrets found", "More false alarms"), added),
    ]


def _processor_ms(text, _):
    start = time.process_time()
    find_secrets(text)
    return (time.process_time() - start) * 1000


def _growth(bench, piece):
    texts = [piece * (size // len(piece)) for size in (bench.size(10_000), bench.size(100_000))]
    scans = [partial(_processor_ms, text) for text in texts]
    small, large = medians_in_turn(scans, bench.rounds(5))
    return Comparison(f"`{piece!r}` repeated", large, "a tenth", small, TARGET)


def run(bench):
    growths = [_growth(bench, piece) for piece in HOSTILE]
    worst = {max(growths, key=lambda each: each.value), max(growths, key=lambda each: each.ratio)}
    return Tables([*_accuracy(bench), compared(sorted(worst))])
