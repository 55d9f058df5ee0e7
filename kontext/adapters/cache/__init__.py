"""A clone's disposable cache, `kontext/cache.sqlite3` in its git directory.

`file` stores each value under a name and a key, which describes all that the value depends on. A
different key computes the value again. A damaged file, or one that other code wrote, is rebuilt,
and where none can be written the cache lives in memory. `search_index` and `hook_memory` keep their
own tables in the same file.

    cache = Cache(common_dir, root)
    count = cache.remember("commit-count", [head], count_commits)  # counted once for each `head`
"""
