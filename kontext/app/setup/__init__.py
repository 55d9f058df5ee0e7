"""The operations that set a checkout up, and `status`, which says what is wrong with one.

`init` starts a store, `connect` registers kontext with an agent host, and `git_hooks` installs the
commit hooks. For `kontext connect claude`, the present files are read, the domain plans the edits,
and they are written only with `--write`.
"""
