"""Prompts that name no file, the opening's index, and records that list repositories."""

import pytest

import kontext
from kontext.adapters.cache.stemmer import stem_words
from kontext.app.hooks.agent import compose_context
from kontext.app.session import open_session
from kontext.domain.hosts.events import parse_event
from kontext.domain.search.subjects import read_prompt
from tests.integration.hooks.test_agent_hook import Agent, refs
from tests.repos import add_submodule, entry, git, new_repo, save

RECORDS = {
    "logs": ("Logs are JSON lines", "Each log line is one JSON object with a trace id.", ""),
    "money": ("Money is integer cents", "Invoice totals have a currency code.", '["*"]'),
    "crop": ("Thumbnails are square", "Uploaded pictures are cropped at the centre.", "[portal]"),
    "argon": ("Passwords use Argon2", "Account passwords are hashed with a salt.", "[portal]"),
    "pages": ("Lists page by cursor", "Endpoints paginate with an opaque cursor.", "[courier]"),
    "hmac": ("Webhooks are signed", "A webhook delivery carries an HMAC of its payload.", ""),
}
ON_WEBHOOKS = "Send a webhook delivery with no HMAC on its payload"
SIGNED = "kx:../handbook/0006-hmac"


def write_records(records):
    return {
        f"adr/{number:04}-{name}.md": (f"---\napplies_to: {listed}\n---\n" if listed else "")
        + f"# {title}\n\n## Status\n\nAccepted\n\n## Decision\n\n{body}\n"
        for number, (name, (title, body, listed)) in enumerate(records.items(), 1)
    }


def clone(root, files):
    git(new_repo(root, files), "remote", "add", "origin", f"https://example.com/acme/{root.name}")
    return root


def build_courier(folder, records=RECORDS):
    clone(folder / "handbook", write_records(records))
    code = {"README.md": "Sends each webhook delivery.\n", "portal/login.py": "# See ADR-0004.\n"}
    code["picture.py"] = "def crop_square_thumbnails(uploaded_pictures, centre): ...\n"
    return clone(folder / "courier", code)


@pytest.fixture
def courier(tmp_path):
    return build_courier(tmp_path)


def tell(root, name, session=None, **fields):
    """As the hook would, without starting a process."""
    event = parse_event("claude", {"hook_event_name": name, "session_id": session} | fields)
    event = event._replace(subject=read_prompt(event.prompt, stem_words), named=())
    return compose_context(open_session(root, {}).unwrap(), event)


def ask(root, prompt, session=None):
    return refs(tell(root, "UserPromptSubmit", session, prompt=prompt))


def test_a_prompt_is_told_its_subject_once_though_the_opening_had_the_title(courier):
    agent = Agent(courier)
    assert SIGNED in refs(agent.send("SessionStart"))
    said = agent.send("UserPromptSubmit", prompt=f"{ON_WEBHOOKS}. Then run the tests and push.")
    assert refs(said) == [SIGNED] and "HMAC" in said
    assert agent.send("UserPromptSubmit", prompt=ON_WEBHOOKS) == ""


def test_a_prompt_may_cite_a_record_and_gets_nothing_on_another_subject(courier):
    assert ask(courier, "Implement ADR-0006") == [SIGNED]
    assert ask(courier, "Draw the sidebar of the settings page in a darker colour") == []


def test_own_entries_answer_from_a_folder_of_clones_unless_they_are_uncommitted(tmp_path):
    root = new_repo(tmp_path / "work/shop", write_records(RECORDS))
    save(root, entry("draft", "A webhook delivery has an HMAC of its payload"))
    assert ask(root, ON_WEBHOOKS) == ["kx:0006-hmac"]
    assert ask(root.parent, ON_WEBHOOKS) == [f"kx:{root}/0006-hmac"]


def test_a_record_for_other_repositories_is_only_searched_unless_a_file_cites_it(courier):
    assert ask(courier, "Crop uploaded pictures into square thumbnails") == []
    assert ask(courier, "Hash account passwords with a salt") == ["kx:../handbook/0004-argon"]
    workspace = kontext.open(courier).unwrap()
    brief = workspace.brief(["picture.py", "portal/login.py"]).unwrap()
    assert not brief.governing and [each.id for each in brief.related] == ["0004-argon"]
    assert [hit.title for hit in workspace.search("thumbnails").unwrap().hits] == [
        RECORDS["crop"][0]
    ]


def test_the_opening_lists_what_is_cited_then_named_then_alike(courier):
    names = [ref.rpartition("-")[2] for ref in refs(tell(courier, "SessionStart"))]
    assert names[:3] == ["argon", "pages", "hmac"] and sorted(names[3:]) == ["logs", "money"]


def test_a_large_source_opens_with_its_nearest_and_a_count(tmp_path):
    shelves = {f"s{n}": (f"Shelf {n} is counted by hand", "Count it.", "") for n in range(150)}
    text = tell(build_courier(tmp_path, RECORDS | shelves), "SessionStart")
    assert SIGNED in refs(text) and f"- {155 - len(refs(text))} more" in text


def test_applies_to_governs_paths_only_where_it_names_the_checkouts_own_files(tmp_path):
    lists = ['["*"]', "[portal]", "[Makefile]", "[billing]", "[src/**]", "[acme/portal]"]
    records = {f"r{n}": (listed, "So it is.", listed) for n, listed in enumerate(lists)}
    files = ["Makefile", "src/billing/a.py", "diagrams/portal/flow.svg"]
    root = new_repo(tmp_path / "shop", write_records(records) | dict.fromkeys(files, "\n"))
    workspace = kontext.open(root).unwrap()
    governing = [{each.id[-2:] for each in workspace.brief([f]).unwrap().governing} for f in files]
    assert governing == [{"r2"}, {"r3", "r4"}, set()]


def test_a_pinned_rule_binds_only_the_repositories_that_it_lists(tmp_path):
    rules = {}
    for name in ("courier", "portal"):
        rules |= entry(name, name, folder="conventions", applies_to=name, forbid="[pickle]")
    root = clone(tmp_path / "courier", {".ai/kontext.toml": '[[inherit]]\nfrom = "org"\n'})
    add_submodule(root, new_repo(tmp_path / "far/org", rules), "org")
    save(root / "org", {"jar.py": "import pickle\n"})
    assert not kontext.open(root / "org").unwrap().review(base="HEAD").unwrap().violations
    (root / "org/jar.py").unlink()
    save(root, {"jar.py": "import pickle\n"})
    workspace = kontext.open(root).unwrap()
    for text in (
        str(workspace.review(base="HEAD").unwrap()),
        workspace.brief(["jar.py"]).unwrap().text,
    ):
        assert "kx:org/courier" in text and "kx:org/portal" not in text
