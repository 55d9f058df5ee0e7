"""Random topologies, circles among them, against a model that walks every way."""

from hypothesis import given
from hypothesis import strategies as st
from pyrsistent import pvector

from kontext.domain.knowledge.settings import Inherit, Settings
from kontext.domain.knowledge.settings_reader import parse_settings
from kontext.domain.records.globs import Focus
from kontext.domain.sharing.inheritance import (
    Edge,
    Node,
    list_edges,
    list_problems,
    resolve_inheritance,
)
from kontext.domain.sharing.sources import format_setting
from tests.properties.sharing.worlds import knowledge, record

NAMES = "abcd"
names, tags = st.sampled_from(NAMES), st.lists(st.sampled_from("st"), max_size=2).map(tuple)
entries = st.dictionaries(
    st.sampled_from("xy"),
    st.tuples(
        st.sampled_from(["accepted", "accepted", "proposed", "deprecated"]),
        tags,
        st.lists(st.tuples(names, st.sampled_from("xy")), max_size=2),
    ),
)
checkout = st.tuples(entries, st.lists(st.tuples(names, tags), max_size=3))
worlds = st.fixed_dictionaries(dict.fromkeys(NAMES, checkout))


def graph_of(world, blob="{name}{id}"):
    def node(name, held, edges):
        records = [
            record(id, blob.format(name=name, id=id), *rest, [f"../{n}/{i}" for n, i in older])
            for id, (*rest, older) in held.items()
        ]
        stated = [Edge(Inherit(to, wanted, "kontext.toml", 1), f"/{to}") for to, wanted in edges]
        return Node(knowledge(f"/{name}", records), stated)

    return {f"/{name}": node(name, *parts) for name, parts in world.items()}


def ways(world, name, passed=()):
    """Each checkout at the end of a way that visits none twice, with the tags asked for on it."""
    for to, wanted in world[name][1]:
        if to not in (name, *passed):
            yield to, [wanted]
            yield from ((end, [wanted, *more]) for end, more in ways(world, to, (name, *passed)))


def governing(sources):
    return [each.ref(e) for each in sources for e in each.catalog.governing([Focus("m.py")])]


@given(worlds)
def test_what_governs_is_what_some_way_admits_and_nothing_admitted_overrides(world):
    admitted = {
        (name, id)
        for name, asked in ways(world, "a")
        for id, (_, own, _) in world[name][0].items()
        if all(not wanted or set(wanted) & set(own) for wanted in asked)
    }
    overridden = {
        old
        for name, id in admitted | {("a", id) for id in world["a"][0]}
        if world[name][0][id][0] == "accepted"
        for old in world[name][0][id][2]
        if old[0] in dict(ways(world, name))
    }
    active = (
        each for each in admitted - overridden if world[each[0]][0][each[1]][0] != "deprecated"
    )
    found = governing(resolve_inheritance(graph_of(world), "/a").sources)
    assert sorted(found) == sorted(f"kx:{name}/{id}" for name, id in active)


@given(worlds, st.randoms(), st.sampled_from(["{name}{id}", "{id}"]))
def test_the_order_of_settings_and_checkouts_does_not_matter(world, chance, blob):
    def shuffled(items):
        return chance.sample(list(items), len(items))

    other = {n: (dict(shuffled(e.items())), shuffled(to)) for n, (e, to) in shuffled(world.items())}
    first, second = (resolve_inheritance(graph_of(each, blob), "/a") for each in (world, other))
    assert governing(first.sources) == governing(second.sources)
    assert set(first.refusals) == set(second.refusals)


@given(worlds)
def test_an_override_never_changes_the_sources_own_answers_or_the_heirs(world):
    def answers(graph):
        own = [node.knowledge for node in graph.values()]
        statuses = [
            (each.catalog.active, *map(each.catalog.status, each.catalog.entries)) for each in own
        ]
        return governing(own), statuses

    graph = graph_of(world)
    heirs = [resolve_inheritance(graph, root).heir for root in graph]
    assert answers(graph) == answers(graph_of(world))
    assert governing(heirs) == answers(graph)[0]


@given(worlds)
def test_a_circle_is_named_exactly_when_there_is_one(world):
    reached = {"a", *dict(ways(world, "a"))}
    has_circle = any(
        to == name or name in dict(ways(world, to)) for name in reached for to, _ in world[name][1]
    )
    assert any(list_problems(graph_of(world), "/a")) == has_circle


@given(worlds)
def test_copies_of_an_entry_govern_once(world):
    found = governing(resolve_inheritance(graph_of(world, blob="{id}"), "/a").sources)
    assert len({ref[-1] for ref in found}) == len(found)


@given(st.lists(st.sampled_from(["org", "lib", "..", ".", "", "~"]), min_size=1, max_size=3))
def test_a_repositorys_settings_reach_only_its_submodules(parts):
    settings = Settings(inherit=pvector([Inherit("/".join(parts), line=1)]))
    [edge] = list_edges(knowledge("/app", settings=settings), {"org": "org"})
    assert (edge.target, edge.problem) == ("/app/org", None) or (edge.problem and not edge.target)


words = st.text("ab é\"#[]'=", min_size=1, max_size=6).filter(lambda text: text == text.strip())


@given(st.lists(st.tuples(words, st.lists(words, max_size=2).map(tuple)), max_size=3))
def test_settings_read_back_as_they_were_written(wanted):
    text = "".join(format_setting(*each) for each in wanted)
    settings, findings = parse_settings("kontext.toml", text.encode())
    assert ([each[:2] for each in settings.inherit], findings) == (wanted, ())
