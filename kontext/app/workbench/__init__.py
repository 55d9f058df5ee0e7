"""The local page for knowledge, projects and tasks: its server here, its assets in `static`.

`server` listens on loopback only. A click such as "add todo" is posted as an action, which runs
through the table like any other request. `hub` holds the running conversations in memory, and
`stream` sends their events to each open page. `actions` lists what the page may ask for.

The page is ES modules on a vendored Preact and htm, with no build step. In `static`, `views` has a
folder for each screen, `parts` the components that they share, and `lib` the rest. Its types are
JSDoc comments, with names from `types.d.ts`, and `scripts/check-page` checks them.
"""
