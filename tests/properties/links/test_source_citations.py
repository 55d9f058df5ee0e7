import pytest

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.record_reader import read_record
from kontext.domain.links.citations import CitationTable, find_citations, get_citation_table
from kontext.domain.links.source_names import SourceNames
from tests.properties.links.samples import record

NAMES = SourceNames(("../clone", "clone"), ("github.com/acme/handbook",))
KEP, ADR = "keps/sig-node/5284-fast-pods/README.md", "adr/0007-sign-hooks.md"


def cited(text, file, own=()):
    nearer = CitationTable(list(map(record, own)))
    return list(find_citations(text, CitationTable([record(file)], NAMES), "a.py", nearer))


@pytest.mark.parametrize(
    ("text", "file"),
    [
        ("As PEP 517 asks", "peps/pep-0517.rst"),
        ("JEP-200", "jep/200/README.adoc"),
        ("the upstream KEP-5284", KEP),
        ("(CEP 42)", "cep-0042.md"),
        ("RFC 822", "rfcs/0822-mail.md"),
        ("https://kep.k8s.io/5284.", KEP),
        ("git.k8s.io/handbook/keps/sig-auth/5284-pods#design", KEP),
        ("https://peps.python.org/pep-0517/", "peps/pep-0517.rst"),
        ("https://www.acme.org/dev/peps/pep-0517/", "peps/pep-0517.rst"),
        ("https://raw.githubusercontent.com/Acme/Handbook/main/adr/0007-sign-hooks.md", ADR),
    ],
)
def test_a_sources_prefix_and_urls_are_citations(text, file):
    assert cited(text, file) == [file]


@pytest.mark.parametrize(
    ("text", "file"),
    [
        ("CVE-2024-1234", "adr/2024-queues.md"),
        ("RFC 9110", "adr/9110-queues.md"),
        ("ISO-8601", "adr/8601-queues.md"),
        ("ADR-42", "cep-0042.md"),
        ("https://openjdk.org/jeps/200", "jep/200/README.adoc"),
        ("https://www.rfc-editor.org/rfc/rfc822", "rfcs/0822-mail.md"),
        ("https://github.com/acme/handbook/pull/7", ADR),
        ("https://github.com/acme/handbook/blob/main/images/7.png", ADR),
        ("https://github.com/other/handbook/blob/main/adr/0007.md", ADR),
        ("https://github.com/acme/portal/blob/main/adr/0007.md", ADR),
    ],
)
def test_other_peoples_numbers_are_not(text, file):
    assert cited(text, file) == []


def test_a_shared_number_is_the_local_records_unless_a_url_says_otherwise():
    own, url = ["docs/adr/0007-cache.md"], f"https://github.com/acme/handbook/blob/main/{ADR}"
    assert cited("ADR-7", ADR, own) == [] and cited(url, ADR, own) == [ADR]
    assert find_citations(url, CitationTable(list(map(record, own)))) == {}
    assert cited("RFC 7", "text/rfc-0007.md", ["rfcs/0007-cache.md"]) == []


@pytest.mark.parametrize(("stating", "is_cited"), [(3, True), (1, False)])
def test_a_prefix_may_be_stated_only_in_the_records_texts(stating, is_cited):
    def read(n):
        text = f"# Idea\n\n* Proposal: {'SE-' * (n <= stating)}{n:04}\n* Status: Accepted\n"
        folder = EntryFolder("proposals", "decision", holds_adrs=True)
        return read_record(f"proposals/{n:04}-idea.md", text.encode(), folder)

    table = get_citation_table(Catalog(map(read, (1, 2, 3))), NAMES)
    assert bool(find_citations("See SE-0001.", table)) == is_cited


def test_a_folder_far_above_the_records_is_no_series():
    assert cited("ADR-7", "pip/docs/decisions/0007-cache.md")
