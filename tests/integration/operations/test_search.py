import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kontext
from tests.integration.program import answer, error
from tests.repos import commit, entry, git, new_repo, save


def found(workspace, query, **options):
    return [hit.ref for hit in workspace.search(query, **options).unwrap().hits]


def opened(root):
    return kontext.open(root).unwrap()


@pytest.fixture(scope="module")
def polyglot(tmp_path_factory, private_environment):
    files = entry("camel", "Sums", "", "We cache the invoiceTotal for a day.")
    files |= entry("snake", "Limits", "", "The max_upload_size is set by HTTPServer.")
    files |= entry("slovak", "Faktúry sa číslujú po rokoch", "", "Každá faktúra má poradové číslo.")
    files |= entry("chinese", "订单超时后自动取消", "", "释放库存。") | entry(
        "polish", "Łódź depot"
    )
    files |= entry("short", "The CLI ignores blank titles")
    files |= entry("plus", "Use C++") | entry("sharp", "Use C# for the tools")
    return opened(new_repo(tmp_path_factory.mktemp("polyglot"), files))


@pytest.mark.parametrize(
    ("query", "id"),
    [
        ("invoice_total", "camel"),
        ("invoice totals", "camel"),
        ("caching", "camel"),
        ("maxUploadSize", "snake"),
        ("http server", "snake"),
        ("cislovanie faktur", "slovak"),
        ("faktúrami", "slovak"),
        ("库存", "chinese"),
        ("订单为什么取消", "chinese"),
        ("存", "chinese"),
        ("lodz", "polish"),
        ("C#", "sharp"),
        ("command lines", "short"),
        ("skipping empty", "short"),
    ],
)
def test_words_are_found_however_they_are_spelt(polyglot, query, id):
    assert found(polyglot, query)[0] == f"kx:{id}"


@settings(max_examples=60)
@given(st.text() | st.text("\"'()*:^-+ANDORNE{}\0\ud800 a"))
def test_any_text_is_a_query(polyglot, query):
    for ref in found(polyglot, query):
        assert polyglot.read(ref).unwrap().ref == ref


def test_titles_lead_bodies_and_entries_lead_docs_lead_commits(tmp_path):
    filler = "And so it is for the rest. " * 60
    files = entry("body", "Other", "", f"A quokka. {filler}") | entry(
        "title", "The quokka", "", filler
    )
    root = new_repo(tmp_path, files | {"guide.md": "# Guide\n\n## Quokka\n\nQuokka.\n"})
    sha = commit(root, "Quokka")
    assert found(opened(root), "quokka") == [
        "kx:title",
        "kx:body",
        "file:guide.md#quokka",
        f"git:{sha[:12]}",
    ]
    assert found(opened(root), "quokka", kinds=["doc"]) == ["file:guide.md#quokka"]
    assert found(opened(root), "quokka", kinds=["adr"], limit=1) == ["kx:title"]
    assert error(root, "search", "x", "--kind", "rumour")["code"] == "unknown_kind"


@pytest.mark.parametrize("query", ["ADR-8", "adr 0008", "what does ADR-0008 allow?", "kx:8"])
def test_a_record_that_a_query_names_leads_the_texts_that_mention_it(tmp_path, query):
    files = entry("0007-threads", "Threads") | entry("0008-freeing", "Freeing")
    root = new_repo(tmp_path, files | {"guide.md": "# ADR-0008, or ADR-8\n\nWhat we allow.\n"})
    commit(root, "ADR-0008: what to allow")
    workspace = opened(root)
    hits = found(workspace, query)
    assert hits[0] == "kx:0008-freeing" and len(set(hits)) == len(hits)
    assert "kx:0008-freeing" not in found(workspace, query, kinds=["doc", "commit"])


def test_a_commit_is_found_by_its_id_before_those_that_mention_it(tmp_path):
    root = new_repo(tmp_path)
    first = commit(root, "Cache totals")
    second = commit(root, f"Repair {first[:12]}, which kept stale totals")
    workspace, refs = opened(root), [f"git:{id[:12]}" for id in (first, second)]
    assert found(workspace, first[:12]) == refs
    assert found(workspace, f"what was {second} for?") == refs[1:]
    assert found(workspace, second, kinds=["doc"]) == [] == found(workspace, "0123456789")


def test_a_superseded_hit_follows_its_successor_and_points_to_it(tmp_path):
    root = new_repo(
        tmp_path, entry("old", "Use Mongo") | entry("new", "Use Postgres", supersedes="old")
    )
    new, old = answer(root, "search", "mongo")["hits"]
    assert (new["ref"], old["ref"], old["superseded_by"]) == ("kx:new", "kx:old", ["kx:new"])


def test_it_covers_submodules_with_knowledge_and_nothing_else_without_dir(shared_estate):
    workspace = opened(shared_estate.app)
    assert found(workspace, "postings") == ["kx:billing/ledger/append-only"]
    assert found(workspace, "timeout passkeys nobody") == []
    assert found(workspace, "timeout", dir="../sdk") == ["kx:../sdk/timeouts"]


def test_the_index_follows_new_files_branches_and_rewritten_history(tmp_path):
    root = new_repo(tmp_path, {".gitignore": "private/\n", "a.md": "walrus"})
    (root / "empty/deeper").mkdir(parents=True)
    workspace = opened(root)
    assert found(workspace, "walrus") == ["file:a.md"]
    save(root, {"empty/deeper/b.md": "narwhal", "private/c.md": "narwhal", ".env.md": "narwhal"})
    assert found(workspace, "narwhal") == ["file:empty/deeper/b.md"]
    git(root, "switch", "-c", "side")
    commit(root, "Feed the manatee", {"a.md": "dugong"})
    assert (len(found(workspace, "manatee dugong")), found(workspace, "walrus")) == (2, [])
    git(root, "commit", "--amend", "--message", "Feed the beluga")
    assert (len(found(workspace, "beluga")), found(workspace, "manatee")) == (1, [])
    git(root, "switch", "main")
    assert found(workspace, "beluga dugong narwhal walrus") == ["file:a.md"]


def test_settings_choose_the_documents_and_an_oversized_one_is_named(tmp_path):
    files = dict.fromkeys(["docs/a.md", "docs/old/b.md", "c.md"], "otter") | {
        "docs/big.md": "otter " * 200_000
    }
    files[".ai/kontext.toml"] = '[sources]\ninclude = ["docs/**"]\nexclude = ["old"]\n'
    workspace = opened(new_repo(tmp_path, files))
    for _ in range(2):
        search = workspace.search("otter").unwrap()
        assert [hit.ref for hit in search.hits] == ["file:docs/a.md"]
        assert "docs/big.md" in search.notes[0].message and "1 MiB" in search.notes[0].message


def test_outside_the_workspace_only_tracked_files_and_entries_are_seen(estate):
    save(estate.sdk, {"draft.md": "heron"} | entry("new", "A heron"))
    opened(estate.sdk).capture("learning", "The heron", visibility="private").unwrap()
    assert len(found(opened(estate.sdk), "heron")) == 3
    assert found(opened(estate.app), "heron", dir="../sdk") == ["kx:../sdk/new"]


def test_many_processes_build_one_index_and_a_deleted_one_comes_back(tmp_path):
    files = {k: v for n in range(60) for k, v in entry(f"e{n}", f"Stoat {n}").items()}
    root = new_repo(tmp_path, files)
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(lambda _: answer(root, "search", "stoat"), range(6)))
    shutil.rmtree(root / ".git/kontext")
    assert answers == [answer(root, "search", "stoat")] * 6 and len(answers[0]["hits"]) == 10


def test_more_submodules_than_the_pool_holds_leave_the_index_in_place(estate):
    workspace = kontext.open(estate.app, cache_size=1).unwrap()
    assert found(workspace, "postings") == ["kx:billing/ledger/append-only"]
    cache = estate.app / ".git/kontext/cache.sqlite3"
    with closing(sqlite3.connect(cache)) as db:
        assert db.execute("SELECT count(DISTINCT root) FROM sections").fetchone() == (3,)


def test_manuals_in_other_formats_are_searched_and_read_by_section(tmp_path):
    rst = "Client\n======\n\nLimits\n------\n\nA deadline.\n\nOther\n-----\n"
    root = new_repo(tmp_path, {"a.rst": rst.replace("\n", "\r\n").encode("utf-16")})
    save(root, {"b.adoc": "= Server\n\n== Limits\n\nA deadline.\n\n== Other\n"})
    workspace = opened(root)
    refs = sorted(found(workspace, "deadline"))
    assert refs == ["file:a.rst#limits", "file:b.adoc#limits"]
    assert all(workspace.read(ref).unwrap().text.endswith("\nA deadline.") for ref in refs)
    assert "  - #other Other" in workspace.read("a.rst", level=1).unwrap().text


def test_one_change_is_one_hit_and_what_a_bot_pastes_is_none(tmp_path):
    root = new_repo(tmp_path)
    original = commit(root, "Reject line feeds (#7)")
    commit(root, "[3.11] Reject line feeds (#7) (#9)\n\nLine feeds allow smuggling.")
    commit(root, f"Reject feeds\n\n(cherry picked from commit {original})")
    notes = ["-m", "Bump llhttp\n\nIt rejects line feeds.", "--author", "dependabot[bot] <b@b>"]
    git(root, "commit", "--allow-empty", *notes)
    assert found(opened(root), "reject line feeds") == [f"git:{original[:12]}"]
    assert len(found(opened(root), "smuggling")) == len(found(opened(root), "llhttp")) == 1


def test_a_merge_goes_by_its_pull_requests_title_unless_a_commit_has_that(tmp_path):
    root = new_repo(tmp_path)

    def merge(branch, subject, title):
        git(root, "switch", "--quiet", "--create", branch)
        own = commit(root, subject)
        git(root, "switch", "--quiet", "main")
        git(root, "merge", "--no-ff", branch, f"-mMerge pull request #7 from shop/{branch}", title)
        return f"git:{own[:12]}"

    original = merge("feeds", "Reject line feeds", "-mReject line feeds")
    merge("baskets", "Add a job", "-mExpire carts")
    merge("zones", "Store times in UTC", "-mStore delivery times in UTC")
    merge("dependabot/pip/carts", "Update a pin", "-mExpire carts 2.0\n\nIts release notes.")
    workspace = opened(root)
    assert found(workspace, "reject line feeds") == [original]
    [hit] = workspace.search("delivery times in UTC").unwrap().hits
    assert hit.title == "Store delivery times in UTC (#7)"
    assert found(workspace, "pull request") == found(workspace, "release notes") == []
    titles = [hit.title for hit in workspace.search("expire carts").unwrap().hits]
    assert titles == ["Expire carts (#7)", "Expire carts 2.0 (#7)"]
    explained = workspace.why("expire carts").unwrap()
    assert all(title in str(explained) for title in titles)
    assert explained.commits[0].subject == "Merge pull request #7 from shop/baskets"


def test_a_question_about_trouble_or_a_reason_puts_the_commit_before_the_manual(tmp_path):
    said = "Cart totals (#7)"
    root = new_repo(tmp_path, entry("totals", said, body="") | {"guide.md": f"# {said}\n"})
    commit(root, said)
    workspace = opened(root)

    def order(query):
        return [ref.partition(":")[0] for ref in found(workspace, query)]

    assert order("how do I get cart totals?") == ["kx", "file", "git"]
    assert order("cart totals are wrong") == order("why cart totals?") == ["kx", "git", "file"]


def test_a_fix_or_a_tracked_change_leads_a_step_that_matches_as_well(tmp_path):
    root = new_repo(tmp_path)
    subjects = [
        "Move cart totals",
        "Fix cart totals",
        "Tidy cart totals",
        "SHOP-12 Sum cart totals",
    ]
    refs = [f"git:{commit(root, subject)[:12]}" for subject in subjects]
    assert set(found(opened(root), "cart totals")[:2]) == set(refs[1::2])


def test_a_mere_variant_of_one_word_in_three_finds_nothing(tmp_path):
    workspace = opened(new_repo(tmp_path, {"a.md": "# Versions\n\nThe official policy.\n"}))
    assert found(workspace, "office wifi password") == []
    assert found(workspace, "official wifi password") == ["file:a.md#versions"]


def test_a_subject_that_was_wrapped_is_a_whole_title(tmp_path):
    root = new_repo(tmp_path)
    subject = "Add a design for applying changes on the server in all\ncontrollers"
    commit(root, f"{subject}\n\nThey raced.")
    commit(root, "Mend the controllers\nthey raced")
    titles = {hit.title for hit in opened(root).search("controllers").unwrap().hits}
    assert titles == {subject.replace("\n", " "), "Mend the controllers"}


def test_copies_do_not_use_up_the_places_of_other_changes(tmp_path):
    root = new_repo(tmp_path)
    for number in range(40):
        commit(root, f"[1.{number}] Reject line feeds (#7) (#{number + 100})")
    commit(root, "Mend the parser\n\nIt took a line with feeds.")
    assert len(found(opened(root), "line feeds")) == 2


def test_a_vague_word_alone_finds_nothing_for_a_longer_question(tmp_path):
    workspace = opened(new_repo(tmp_path, entry("db", "Use Postgres")))
    assert (found(workspace, "do we use Kafka?"), found(workspace, "use")) == ([], ["kx:db"])


def test_a_revert_and_a_second_attempt_are_hits_of_their_own(tmp_path, monkeypatch):
    root = new_repo(tmp_path)
    message, made = "Cap the pool (backport #71) (#72)", []
    for day, each in enumerate([message, f'Revert "{message}"', message], 1):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2024-01-0{day}T12:00:00Z")
        made.append(f"git:{commit(root, each)[:12]}")
    assert sorted(found(opened(root), "cap pool")) == sorted(made)


def test_a_table_of_contents_is_no_hit(tmp_path):
    guide = "# Scope\n\n1. [Socket compression](#socket-compression)\n\n# Socket compression\n"
    root = new_repo(tmp_path, {"guide.md": guide})
    assert found(opened(root), "socket compression") == ["file:guide.md#socket-compression"]


def test_a_merge_with_a_subject_of_its_own_is_one_hit_with_its_commit(tmp_path):
    root = new_repo(tmp_path)
    git(root, "switch", "--create", "feeds")
    own = commit(root, "Reject line feeds")
    commit(root, "Add a test")
    git(root, "switch", "main")
    git(root, "merge", "--no-ff", "feeds", "-mReject line feeds (PR #7)")
    assert found(opened(root), "line feeds") == [f"git:{own[:12]}"]


def test_catching_up_with_main_does_not_hide_its_last_commit(tmp_path):
    root = new_repo(tmp_path)
    last = commit(root, "Raise the memory limit\n\nCache eviction lagged on small hosts.")
    git(root, "switch", "--create", "eviction", "HEAD~1")
    git(root, "merge", "--no-ff", "main", "-mSync main into the cache eviction branch")
    assert f"git:{last[:12]}" in found(opened(root), "cache eviction")
