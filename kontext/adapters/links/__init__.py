"""The index behind links, which lives in the cache.

`building` fills it in short steps: commits, the files that cite entries, and a table for each
signal that has one. A hook that runs out of time leaves the rest to a later call. `index` answers
from whatever is there: `LinkIndex.history(["pay/sum.py"])` reads only that file's commits.
"""
