"""A clone's durable state, `kontext/state.sqlite3` in its git directory.

It holds what cannot be computed again: inboxes (`inbox`), closed leads, and projects with their
tasks (`project_store`). `file` opens it, and a write upgrades it by `migrations`. A damaged or
newer file is reported and left untouched. A submodule's rows live in its outermost superproject's
state: `ownership` moves them when that changes, and `spares` keeps a copy in the submodule.

    with lock_inboxes(owner):
        store = InboxStore(owner)
        if candidate := store.get(id):
            store.put([candidate._replace(stage="dropped")])
"""
