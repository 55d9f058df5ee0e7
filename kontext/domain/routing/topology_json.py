"""A topology as JSON, for routing on a machine that has no checkout."""

import json
from dataclasses import asdict
from typing import Any

from pyrsistent import pmap, pset
from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.paths import join
from kontext.domain.routing.topology import Checkout, Declaration, Folder, Sightings, Topology

VERSION = 1


def dump(topology: Topology) -> str:
    seen = topology._seen
    form = {
        "version": VERSION,
        "start": topology.start,
        "user_home": topology.user_home,
        "allowed": list(topology.allowed),
        "checkouts": [
            {
                "root": root,
                "common_dir": checkout.common_dir,
                "branch": checkout.branch,
                "has_store": checkout.has_store,
                "declarations": [asdict(declared) for declared in checkout.declarations],
            }
            for root, checkout in sorted(topology.checkouts.items())
        ],
        "folders": {
            place: {node: sorted(names) for node, names in folder._asdict().items() if names}
            for place, folder in seen.folders.items()
        },
        "link_targets": dict(seen.link_targets),
        "deleted": sorted(seen.deleted),
    }
    return json.dumps(form, sort_keys=True)


def load(text: str) -> Result[Topology, Refusal]:
    try:
        form = json.loads(text)
        if form["version"] > VERSION:
            return Failure(reasons.NEWER_TOPOLOGY(found=form["version"], known=VERSION))
        return Success(_topology(form))
    except KeyError as missing:
        return Failure(reasons.BAD_TOPOLOGY(cause=f"{missing} is missing"))
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        return Failure(reasons.BAD_TOPOLOGY(cause=error))


def _topology(form: dict[str, Any]) -> Topology:
    folders = {
        place: Folder(**{node: frozenset(names) for node, names in folder.items()})
        for place, folder in form.get("folders", {}).items()
    }
    links = [join(place, name) for place, folder in folders.items() for name in folder.links]
    targets = {link: str(form["link_targets"][link]) for link in links}
    checkouts = [
        Checkout(
            _absolute(checkout["root"]),
            _absolute(checkout["common_dir"]),
            checkout.get("branch"),
            bool(checkout.get("has_store")),
            [Declaration(**declared) for declared in checkout.get("declarations", ())],
        )
        for checkout in form["checkouts"]
    ]
    return Topology(
        _absolute(form["start"]),
        checkouts,
        user_home=form.get("user_home"),
        allowed=map(_absolute, form.get("allowed", ())),
        _seen=Sightings(pmap(folders), pmap(targets), pset(form.get("deleted", ()))),
    )


def _absolute(place: str) -> str:
    if not place.startswith("/"):
        raise ValueError(f"{place} is not an absolute path")
    return place
