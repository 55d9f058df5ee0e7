"""Random clones that name one another, against a model that grows a set until it is closed."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.knowledge.settings import Inherit
from kontext.domain.knowledge.settings_reader import parse_personal_sources, parse_settings
from kontext.domain.routing.remotes import have_same_owner, identify_remote, remove_credentials
from kontext.domain.sharing import reasons
from kontext.domain.sharing.inheritance import Edge, Node, list_edges, resolve_inheritance
from kontext.domain.sharing.nearby import Clone, Neighbourhood, choose_sources
from kontext.domain.sharing.records_repository import is_records_repository
from kontext.domain.sharing.sources import suggest_submodule_command
from tests.properties.sharing.worlds import knowledge, record

HEIR, PINNED, ROOTS = "/w/heir", "/w/heir/org", [f"/w/{name}" for name in "abcde"]
identities = st.sampled_from([f"h/{owner}/{name}" for owner in ("us", "them") for name in "abc"])
some = st.lists(identities, max_size=2, unique=True)


@st.composite
def neighbourhoods(draw):
    def make_clone(root):
        problem = draw(st.sampled_from([None, None, None, reasons.NO_DEFAULT_BRANCH(root=root)]))
        remotes = {each: f"https://{each}" for each in draw(some)}
        return Clone(root, remotes, draw(st.booleans()), problem, draw(st.booleans()))

    def make_names():
        return [Inherit(f"https://{each}", line=1, is_remote=True) for each in draw(some)]

    return Neighbourhood(
        heir=HEIR,
        folder="/w",
        own_remotes=draw(st.sampled_from([["h/us/heir"], ["h/us/heir"], []])),
        approved=draw(some),
        present=draw(some)[:1],
        discovers=draw(st.booleans()),
        clones=list(map(make_clone, ROOTS)),
        starts=[HEIR, PINNED],
        named={root: make_names() for root in (HEIR, PINNED, *ROOTS)},
    )


def list_chosen(around):
    edges = choose_sources(around).values()
    return {edge.target for each in edges for edge in each if not edge.problem}


def build_graph(around, edges):
    """Every repository has one entry, and each tries to supersede the pinned one."""
    pinned = {HEIR: [Edge(Inherit("org", line=1), PINNED)]}
    rivals = ["org/x", "../heir/org/x"]
    return {
        root: Node(
            knowledge(root, [record("x", root, supersedes=rivals if root in ROOTS else ())]),
            [*pinned.get(root, ()), *edges.get(root, ())],
        )
        for root in (HEIR, PINNED, *ROOTS)
    }


def describe(inheritance, hows=("submodule", "remote", "discovered")):
    return [
        (source.view.root, [entry.id for entry in source.catalog.active])
        for source in inheritance.sources
        if inheritance.explain_source(source) in hows
    ]


@given(neighbourhoods(), st.randoms(use_true_random=False))
def test_order_does_not_matter(around, random):
    def shuffle(items):
        return random.sample(list(items), len(items))

    other = around._replace(
        clones=shuffle(around.clones),
        starts=shuffle(around.starts),
        named={root: shuffle(each) for root, each in shuffle(around.named.items())},
    )
    one, two = ({r: set(e) for r, e in choose_sources(it).items()} for it in (around, other))
    assert one == two


@given(neighbourhoods())
def test_a_cycle_ends_with_each_source_once(around):
    inheritance = resolve_inheritance(build_graph(around, choose_sources(around)), HEIR)
    assert sorted(root for root, _ in describe(inheritance)) == sorted(
        [PINNED, *list_chosen(around)]
    )
    assert not any(each.code == "bad_source" for each in inheritance.problems)


@given(neighbourhoods())
def test_without_discovery_only_what_is_named_applies(around):
    off = around._replace(discovers=False)
    assert choose_sources(off) == choose_sources(
        around._replace(clones=[clone._replace(is_records=False) for clone in around.clones])
    )
    assert list_chosen(off) <= list_chosen(around)
    silent = build_graph(around, choose_sources(off._replace(named={})))
    assert describe(resolve_inheritance(silent, HEIR)) == [(PINNED, ["x"])]


@given(neighbourhoods())
def test_what_binds_is_the_same_with_and_without_unpinned_sources(around):
    whole, pinned = (build_graph(around, edges) for edges in (choose_sources(around), {}))
    binding = describe(resolve_inheritance(whole, HEIR), ["submodule"])
    assert binding == describe(resolve_inheritance(pinned, HEIR))


@given(neighbourhoods())
def test_no_chain_of_names_lets_in_another_owner_without_approval(around):
    for clone in around.clones:
        is_ours = around.own_remotes and any(each.startswith("h/us/") for each in clone.remotes)
        if not is_ours and not set(clone.remotes) & set(around.approved):
            assert clone.root not in list_chosen(around)


@given(neighbourhoods())
def test_a_lone_records_repository_of_the_same_owner_always_applies(around):
    lone = Clone("/w/handbook", {"h/us/handbook": "https://h/us/handbook"}, is_records=True)
    chosen = list_chosen(around._replace(clones=[*around.clones, lone]))
    assert (lone.root in chosen) == bool(around.discovers and around.own_remotes)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://ann:secret@Git.Example.com:8443/Acme/Book.git/", "https://Git.Example.com:8443/"),
        ("https://secret@git.example.com/acme/book?token=secret", "https://git.example.com/"),
        ("https://ann:se@cret@git.example.com/acme/book", "https://git.example.com/"),
        ("ssh://git@git.example.com:22/acme/book.git", "ssh://git@git.example.com:22/"),
        ("ssh://git:secret@git.example.com/acme/book", "ssh://git.example.com/"),
        ("git@git.example.com:acme/book.GIT", "git@git.example.com:"),
        ("git.example.com:/acme/book/", "git.example.com:/"),
    ],
)
def test_spellings_of_one_remote(url, shown):
    assert identify_remote(url) == identify_remote(remove_credentials(url))
    assert identify_remote(url) == "git.example.com/acme/book"
    assert remove_credentials(url).startswith(shown) and "cret" not in remove_credentials(url)


@pytest.mark.parametrize(
    "text", ["../book", "book", "--upload-pack=x:y", "ext::sh -c x", "https://h/a/../b/c", "h:"]
)
def test_what_is_no_remote_is_reported_in_the_settings(text):
    settings, [finding] = parse_settings("f", f"[[inherit]]\nremote = '{text}'\n".encode())
    assert not settings.inherit and finding.line == 2


@pytest.mark.parametrize(
    "url",
    [
        "https://evil.example?@h/acme/a",
        "https://evil.example#@h/acme/a",
        "evil.example:x@h:acme/a",
        "https://h/acme/%2E%2E/evil/a",
    ],
)
def test_a_url_cannot_pass_for_another_owners(url):
    assert not have_same_owner(identify_remote(url) or "", "h/acme/book")


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("h/acme/a", "h/acme/b", True),
        ("h/acme/team/a", "h/acme/b", True),
        ("h/scm/acme/a", "h/scm/other/b", False),
        ("h/acme/a", "g/acme/b", False),
        ("h/acme/a", "h/acme-x/b", False),
        ("h/a", "h/acme/b", False),
        ("/srv/a", "/srv/b", False),
    ],
)
def test_owners(one, other, is_same):
    assert have_same_owner(one, other) == have_same_owner(other, one) == is_same


@pytest.mark.parametrize(
    ("pattern", "count", "is_records"),
    [
        ("images/{}.png", 100, True),
        ("guides/{}.md", 20, True),
        ("website/src/{}.js", 8, True),
        ("guides/{}.md", 200, False),
        ("src/{}.py", 5, False),
        ("scripts/{}.sh", 30, False),
        ("deploy/{}.yaml", 30, False),
    ],
)
def test_what_may_lie_beside_ten_records(pattern, count, is_records):
    records = [f"adr/{number:04}-x.md" for number in range(10)]
    files = ["README.md", *records, *map(pattern.format, range(count))]
    assert is_records_repository(files, records) == is_records


def test_a_persons_settings_are_read_as_people_save_them():
    found = parse_personal_sources("f", '\ufeffDiscover = False\r\nclones = "~/src"\r\n'.encode())
    assert (found.discover, list(found.clones), found.findings) == (False, ["~/src"], [])
    found = parse_personal_sources("f", b'clones = ["src"]\ndiscover = "maybe"\n')
    assert [each.line for each in found.findings] == [1, 2]


@pytest.mark.parametrize(
    "urls",
    [
        ["https://www.github.com/acme/book", "ssh://git@ssh.github.com:443/acme/book.git"],
        ["https://bitbucket.acme.io/scm/ops/book.git", "ssh://git@bitbucket.acme.io:7999/ops/book"],
        [
            "https://acme@dev.azure.com/acme/book/_git/book",
            "https://dev.azure.com/acme/_git/book",
            "https://acme.visualstudio.com/DefaultCollection/book/_git/book",
            "git@ssh.dev.azure.com:v3/acme/book/book",
        ],
    ],
)
def test_a_forges_addresses_for_each_protocol_are_one_remote(urls):
    [identity] = set(map(identify_remote, urls))
    assert identity and not have_same_owner(identity, identity.replace("acme", "other"))


def test_a_group_called_scm_is_an_owner_like_any_other():
    assert identify_remote("https://gitlab.com/scm/acme/book") == "gitlab.com/scm/acme/book"


@pytest.mark.parametrize(
    "url",
    [
        "https://ann:secret@example.com",
        "https://ann:a/secret@example.com/acme/book",
        "ssh://ann:secret@example.com/acme/book",
        "https://example.com/acme/book?token=secret",
    ],
)
def test_no_advice_repeats_a_password(url):
    heir = knowledge(HEIR, [])
    heir = heir._replace(settings=parse_settings("f", f"[[inherit]]\nfrom = '{url}'".encode())[0])
    [edge] = list_edges(heir, {})
    advice = [*suggest_submodule_command(url, None), edge.problem.message, edge.problem.hint]
    assert "secret" not in " ".join([*advice, remove_credentials(url)])
