from tests.integration.hooks.test_agent_hook import Agent, refs
from tests.repos import commit, entry, git, new_repo, save


def test_rules_come_first_and_a_related_entry_is_told_again_only_where_it_governs(tmp_path):
    entries = (
        entry("tidy", "Be tidy", folder="conventions")
        | entry("cents", "Use cents", "pay/**")
        | entry("hold", "Hold briefly", body="`stock/hold.py` takes the lock.")
        | entry("maybe", "Perhaps", status="proposed")
    )
    root = new_repo(tmp_path, entries)
    commit(root, "Add", {"stock/hold.py": "# kx:cents, kx:maybe\n", "pay/sum.py": ""})
    agent = Agent(root)
    said = agent.edit("stock/hold.py")
    assert refs(said) == ["kx:tidy", "kx:cents", "kx:maybe", "kx:hold"]
    assert "govern" not in said and "(cited at line 1)" in said
    save(root, {"other.py": "# kx:cents\n"})
    assert agent.edit("other.py") == ""
    assert refs(agent.edit("pay/sum.py")) == ["kx:cents"]


def test_a_proposal_is_told_with_its_mark_only_as_the_default_branch_has_it(tmp_path):
    def propose(name, title):
        return entry(name, title, "a.py", status="proposed")

    root = new_repo(tmp_path, propose("merged", "Merged") | propose("edited", "Merged once"))
    git(root, "checkout", "-b", "idea")
    commit(root, "Propose", propose("idea", "Unmerged") | propose("edited", "Unmerged edit"))
    for said in (Agent(root).send("SessionStart", source="startup"), Agent(root).edit("a.py")):
        assert refs(said) == ["kx:merged"] and "kx:merged [proposed]" in said
    git(root, "branch", "--force", "main")
    assert refs(Agent(root).edit("a.py")) == ["kx:edited", "kx:idea", "kx:merged"]
