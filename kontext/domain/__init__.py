"""The rules. Nothing here touches a file, a process, the clock or the environment.

A rule takes frozen snapshots, and returns a value, a plan or a `Refusal`. For example,
`routing.confinement.confine` returns the checkout that a call may change, or says why it may not.
Each refusal is a row of a `reasons` table, with a stable code and a next step.
"""
