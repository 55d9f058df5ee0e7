"""Running a coding agent over the Agent Client Protocol.

`session.connect` starts the agent as `launch` describes, under a supervisor that `process` ends
afterwards. A session takes any number of turns. During
one, `updates` turns what the agent sends into conversation events. `offers`
reads its modes and models, and `opencode` does what that agent needs beside the protocol:

    async with connect(launch) as connected:
        session = connected.unwrap()
        await session.begin()
        await session.prompt(context, "turn-1", tell, ask)
"""
