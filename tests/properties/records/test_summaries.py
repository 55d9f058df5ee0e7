import pytest

from kontext.domain.records.parse import parse_entry

LONG = "Nobody could say how long a message had waited, or why. " * 5
CASES = [
    ("## Decision\n\nImplement as described in the detailed design section.", ""),
    ("## Context\n\nIt was slow.\n\n## Decision\n\nWe will queue mail.", ""),
    ("## Decision\n\nWe will go with the design outlined in the next section.", ""),
    ("## Decision\n\nAccepted.\n\nAdopt the proposal.\n\nAs proposed above.", ""),
    ("## Decision\n\nSee below.\n\nOne worker sends it.", "One worker sends it."),
    ("## Decision\n\nAdopt Option 3.\n\nOne worker sends it.", "One worker sends it."),
    ("## Decision\n\nThe type is:\n\n```\nx\n```\n\nIt is frozen.", "It is frozen."),
    ("## Decision\n\nWe retry on:\n\n1. timeouts\n2. resets", "We retry on: timeouts; resets."),
    ("## Decision\n\nSend every message through one durable queue per tenant:\n\n| a |\n|-|",
     "Send every message through one durable queue per tenant."),
    ("## Decision\n\n### D1: One worker sends all mail\n\nThus:\n\n### D2: A retry waits a minute",
     "One worker sends all mail; A retry waits a minute."),
    ('## Decision Outcome\n\nChosen option: "Redis", because comes out best (see below).',
     'Chosen option: "Redis".'),
    ("- **Area**: mail\n- **Deciders**: Ann\n\nOne worker sends it.", "One worker sends it."),
    (f"{LONG}We decided on one worker.", "We decided on one worker."),
    ("同步发送会阻塞请求。" * 8 + "决定改用队列发送。\n\n## 后果\n\n更快。", "决定改用队列发送。"),
    ("## Motivation\n\nIt was slow.\n\n## Summary\n\nOne worker sends it.", "One worker sends it."),
    ("## Context\n\nIt was slow.\n\n## Consequences\n\nIt is fast.", ""),
    ("Currently each request sends its own mail.\n\n## Consequences\n\nIt is fast.", ""),
    ("## Context\n\n### Decisions\n\n| D1 |\n\n## Decision [Accepted]\n\nOne worker sends it.",
     "One worker sends it."),
    ("## Decision\n\n### 1. Layout\n\n| a |\n\n### 2. Schema\n\nAn id is unique.", ""),
    ("## Decision\n\n### 1. Queue layout\n\n### 2. Retry policy\n\n### 3. One worker sends all mail"
     "\n\n### 4. A retry waits a minute\n\n### 5. Nothing is sent twice", ""),
    ("## 決定\n\n### 1. メールキューの構成\n\n### 2. リトライポリシーの設計", ""),
    ("## 決定\n\n### 1. キューを一つにする\n\n### 2. 再送は三回まで行う",
     "キューを一つにする; 再送は三回まで行う."),
    ("## Decisão\n\nEnviar o correio por uma fila, com as seguintes regras:\n\n### Tamanho",
     "Enviar o correio por uma fila."),
    ("## Decisión\n\nTodo el correo saliente pasa por una sola cola que se basa en:\n\n| a |", ""),
    ("## Decision\n\n- One worker\n  - Reasons:\n    - order", "One worker; Reasons: order"),
    ("* **Kontext**: Es war langsam.\n* **Entscheidung**: Ein Worker sendet.\n* **Folgen**: Keine.",
     "Ein Worker sendet."),
    ("1. Контекст:\n   * Медленно.\n2. Решение:\n   * Письма идут в очередь.\n3. Итог:\n   * Да.",
     "Письма идут в очередь."),
    ("Context\n\nIt was slow.\n\nDecision\n\nOne worker sends it.\n\nConsequences\n\nFast.",
     "One worker sends it."),
    ("- sponsor: Ann\n- risk level: low\n\n[[_TOC_]]\n\n## Context and Problem Statement\n\nSlow.",
     ""),
    ("**Context:** spring.\n\n## Design\n\nOne worker sends it.", "One worker sends it."),
    ("## Decision\n\nDo it as follows.\n\n1. **One worker sends it.** It is simple.",
     "Do it as follows: One worker sends it."),
    ("## Decision\n\nMail has been slow for years.\n\nOne worker must send it.",
     "One worker must send it."),
    ("## Approvers\n\n- Ann\n- Bo\n\n## Context\n\nSlow.\n\n## Approach\n\nOne worker sends it.",
     "One worker sends it."),
    ("## Decision\n\nOne worker sends it.\n\nIt is small.\n\nA request never waits for it.",
     "One worker sends it. A request never waits for it."),
    ("## Decision\n\nOne worker sends it.\n\nRejected alternatives:\n\n"
     "- Run `mail -f` (at once). No.",
     "One worker sends it. Rejected: Run `mail -f`."),
    ("## Decision\n\nOne worker sends it.\n\n## Alternatives considered\n\n### A. Threads\n\n"
     "We must not block.\n\n### B. A worker (chosen)", "One worker sends it. Rejected: Threads."),
    ("## Alternatives\n\n- Threads\n- A worker\n\n## Decision\n\nOne worker sends it.",
     "One worker sends it."),
    ("## Context\n\n### 1. Threads\n\n### 2. A worker\n\n## Decision\n\n"
     "We decided on option 2 for now,"
     " since it is the simplest thing that could possibly work for us.", "We decided on option 2"
     " (A worker) for now, since it is the simplest thing that could possibly work for us."),
    ("## Decision\n\nWe will queue mail.\n\nIt also holds for bounces.",
     "We will queue mail. It also holds for bounces."),
    ("## What\n\nThis ADR defines how mail leaves.\n\n## How\n\nOne worker sends it.",
     "One worker sends it."),
    ("## Decision\n\n### Add a worker for mail\n\nIt has no timeout.",
     "Add a worker for mail. It has no timeout."),
    ("## Considered Options\n\n- A. Threads\n- B. A worker\n\n## Decision\n\nChosen option: B",
     "Chosen option: B (A worker)"),
    ("## Option 1: Threads\n\n## Decision\n\nOption 1\n\nIt is cheap.", "Option 1 (Threads)"),
    ("## Context\n\nSlow.\n\n## Recommended option\n\n**(B) Send from one worker.**",
     "(B) Send from one worker."),
    ("## Context\n\nSlow.\n\n## Proposal: Send from one worker\n\nIt must be quick.",
     "Send from one worker"),
    ("## Decision\n\nWe discussed two ways:\n\n1. threads\n2. a worker\n\nWe've chosen a worker.",
     "We've chosen a worker."),
    ("## Decision\n\nThis section has the design. One worker sends it.", "One worker sends it."),
    ("## Decision\n\nTo be determined.\n\n<https://example.com/issues/7>", ""),
    ("## Decision\n\nOne worker sends it.\n\n## Alternatives\n\n- Threads\n  - *Rejected*: racy",
     "One worker sends it. Rejected: Threads."),
    ("## Decision\n\nA | B | C | D\n--|--|--|--\n\nWhy one?\n\nOne sends it.", "One sends it."),
    ("## Decision\n\nMail is a big topic.\n\nIt was decided to use a worker.",
     "It was decided to use a worker."),
    ("## Decision\n\nWe retry on:\n\na) timeouts\n\nb) resets", "We retry on: timeouts; resets."),
    (f"## Decision\n\n{LONG}So the decision is a worker.", "So the decision is a worker."),
    ("## Problem\n\nSlow.\n\n## Guidance\n\nOne worker sends it.", "One worker sends it."),
]  # fmt: skip


@pytest.mark.parametrize(("body", "summary"), CASES)
def test_a_summary_says_the_decision_or_nothing(body, summary):
    text = f"# Queue mail\n\n{body}\n".encode()
    assert parse_entry("0001-q.md", text, "decision", adr=True).unwrap().entry.summary == summary
