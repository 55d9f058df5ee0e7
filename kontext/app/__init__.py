"""The use cases, one folder for each feature, and the front doors that reach them.

A front door (`cli`, `mcp`, `library`, `workbench`) builds a request and gives it to
`table.perform`, which opens a `Call` and runs the request on it. The request gathers frozen values
through adapters, lets the domain decide, and carries the decision out. Notes made on the way
collect in `call.notes`, and the table puts them on the answer.

    perform(session, BriefRequest(["src/cart.ts"]))  # Success(Brief(...)), or a Failure(Refusal)
"""
