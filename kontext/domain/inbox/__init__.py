"""What agents learn, from capture to a reviewed entry.

A capture about `pricing/src/round.ts` is tidied by `drafting`, and `capture` sends it to the
submodule `pricing`, as `src/round.ts`. It waits there as a candidate, in the state that
`state_owner` chooses. `promotion` plans its entry in the folder's `house_style`. `snapshot` takes
it as closed for as long as the checkout or a commit has that entry.
"""
