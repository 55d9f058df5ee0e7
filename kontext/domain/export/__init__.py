"""Accepted entries as a host's own rules files, for agents and reviewers that run no hook.

`rules_files` groups the entries by their paths, and writes each group in the host's `RulesFormat`.
`plan` compares those files with the ones that are there, and refuses to lose an edit or a rule.
`repeats` keeps a hook from telling what the host loads from them.
For example, with an empty folder:

    wanted = list(build_rules_files("cursor", HOSTS["cursor"].rules, entries, tracked))
    plan_export("cursor", wanted, present={})  # Success, with a "create" step for each file
"""
