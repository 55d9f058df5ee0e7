"""Git's hooks: installing them, and the trailers that they add to a message.

`installation` plans the steps for one hook from what is in its place. A hook that was there is set
aside, runs before kontext's, and is put back by an uninstall. `messages` reads a commit message as
git will. For example, where somebody already has a hook:

    plan_install(HookSlot("pre-commit", b"make lint"))  # ["shelve", "write"]
"""
