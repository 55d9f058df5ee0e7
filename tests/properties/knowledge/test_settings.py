import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyrsistent import pmap, pvector

from kontext.domain.knowledge.settings import KindSettings, Settings
from kontext.domain.knowledge.settings_reader import (
    parse_adr_pointer,
    parse_rule_globs,
    parse_settings,
)

CLEAN = """\
[store]
dir = "docs/notes"

[store.kinds.decision]
path = "docs/adr"
style = "nygard"

[brief]
budget_tokens = 2000

[sources]
include = ["docs/**"]
"""
EXPECTED = Settings(
    store_dir="docs/notes",
    kinds=pmap({"decision": KindSettings(path="docs/adr", style="nygard")}),
    budget_tokens=2000,
    include=pvector(["docs/**"]),
)


def settings_in(text, encoding="utf-8"):
    return parse_settings("kontext.toml", text.encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_however_an_editor_saves_it(encoding):
    assert settings_in(CLEAN.replace("\n", "\r\n").strip(), encoding) == (EXPECTED, ())


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ('"docs/notes"', "“docs/notes” # here"),
        ('"docs/notes"', '"docs\\notes\\"'),
        ('"docs/notes"', "'.\\docs\\notes'"),
        ('"docs/notes"', "docs/notes"),
        ('"nygard"', '"Nygard"'),
        ("2000", '"2000"'),
        ("2000", "2,000"),
        ('["docs/**"]', '"docs/**"'),
        ('["docs/**"]', '[\n  "docs/**", # all ]\n]'),
        ("[brief]\nbudget_tokens", "[Brief]\nBudget-Tokens"),
        ("kinds.decision", "kinds.adr"),
        (
            '[store.kinds.decision]\npath = "docs/adr"\nstyle = "nygard"',
            'kinds.decision = { path = "docs/adr", style = "nygard" }',
        ),
    ],
)
def test_however_a_person_types_it(clean, typed):
    assert settings_in(CLEAN.replace(clean, typed)) == (EXPECTED, ())


def test_an_unknown_setting_is_only_a_warning():
    typed = "2000\nunknown = { a = 1 }\ntext = '''\n[store]\ndir = 'x'\n'''"
    settings, findings = settings_in(CLEAN.replace("2000", typed))
    assert (settings, [each.severity for each in findings]) == (EXPECTED, ["warning"] * 2)


@pytest.mark.parametrize(
    "value", ['"/etc"', '"C:\\x"', '"a/../../b"', '"a/.GIT/b"', '"~/x"', "7", '"open', "[", ""]
)
def test_a_bad_value_takes_its_default_and_the_rest_holds(value):
    settings, [finding] = settings_in(CLEAN.replace('"docs/notes"', value))
    assert (settings.store_dir, finding.line) == (".ai", 2) and "dir" in finding.message
    assert (settings.kinds, settings.budget_tokens) == (EXPECTED.kinds, 2000)


@pytest.mark.parametrize("value", ["0", "-5", "1.400", "true", '"many"'])
def test_a_budget_is_a_whole_number(value):
    settings, [finding] = settings_in(CLEAN.replace("2000", value))
    assert (settings.budget_tokens, finding.line) == (1400, 9)


@given(st.lists(st.sampled_from([*CLEAN.split(), *"\n\n[]{}\"'\\#=.", "..", "/"])).map("".join))
def test_any_text_gives_settings_that_stay_inside(text):
    settings, _ = settings_in(f"[store]\ndir = {text}")
    assert not {"", ".."} & set(settings.store_dir.split("/"))


@pytest.mark.parametrize(
    ("file", "text", "folders"),
    [
        (".adr-dir", "\ufeffdoc\\adr\r\n", ["doc/adr"]),
        ("api/.adr-dir", "../doc/adr", ["doc/adr"]),
        ("api/.adr-dir", "../../adr", []),
        (".adr-dir", "/etc", []),
        (".adr-dir", ".git/hooks", []),
        (
            "web/.log4brains.yml",
            "project:\n  adrFolder: ./adr # all\n  packages:\n    - adrFolder: 'ui/adr'\n",
            ["web/adr", "web/ui/adr"],
        ),
    ],
)
def test_declared_adr_folders(file, text, folders):
    assert parse_adr_pointer(file, text.encode()) == folders


@pytest.mark.parametrize(
    ("front", "globs"),
    [
        ("paths:\n  - src/**/*.{ts,tsx}", ("src/**/*.{ts,tsx}",)),
        ("globs: *.ts,*.js\nalwaysApply: false", ("*.ts", "*.js")),
        ("globs: *.ts\nalwaysApply: true", None),
        ("globs:\nalwaysApply: false", ()),
        ('applyTo: "**/*.py,docs/**"', ("**/*.py", "docs/**")),
        ("description: Style", None),
    ],
)
def test_rule_globs(front, globs):
    assert parse_rule_globs(f"---\n{front}\n---\nRules.") == globs


@pytest.mark.parametrize(
    ("text", "severity", "meant"),
    [
        ("discovr = false", "warning", "discover"),
        ("[brief]\ndiscover = false", "warning", "discover"),
        ("[brief]\nbudget_token = 9", "warning", "brief.budget_tokens"),
        ("[store.kinds.decision]\ntemplate = 'a.md'", "warning", None),
        ("[cache]\ndir = 'tmp'", "warning", None),
        ("[sources]\ndir = 'docs'", "warning", None),
        ("[sources]\npaths = ['docs']", "warning", None),
        ("[init]\ntemplate = 'a.md'", "warning", None),
        ("[hooks]\ninherit_env = ['PATH']", "warning", None),
        ("[brief]\ninherited_tokens = 9", "warning", None),
        ("[brief]\ninherit = false", "warning", "inherit.from"),
        ("[brief]\nrecords = 5", "warning", "store.records"),
        ("[[inheritance]]\nfrom = 'org'", "error", "inherit.from"),
        ("[[inhert]]\nfrom = 'org'", "error", "inherit.from"),
        ("[[inherits]]\nfrom = 'org'", "error", "inherit.from"),
        ("inherit_from = 'org'", "error", "inherit.from"),
        ("[store]\ninherit = ['org']", "error", "inherit.from"),
        ("records = ['design']", "error", "store.records"),
        ("store_records = ['design']", "error", "store.records"),
        ("[brief]\nrecord = ['design']", "error", "store.records"),
        ("[stor]\ndir = 'kb'", "error", "store.dir"),
        ("[store.kind.decision]\npath = 'adr'", "error", "store.kinds.decision.path"),
    ],
)
def test_an_unknown_key_is_an_error_only_where_it_hides_entries(text, severity, meant):
    _, [finding] = parse_settings("kontext.toml", text.encode())
    hint = f"; did you mean `{meant}`?" if meant else ""
    assert (finding.severity, finding.message.partition("is ignored")[2]) == (severity, hint)
