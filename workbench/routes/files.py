"""List, read and save the workspace's files."""

from __future__ import annotations

import attrs

from ..messages import Reply, Request, Routes


def listing(request: Request) -> Reply:
    workspace = request.workspace
    where = {"folder": str(workspace.folder), "first": workspace.first}
    return {**workspace.listing(), **where, "stamp": workspace.stamp()}


def read(request: Request) -> Reply:
    return attrs.asdict(request.workspace.read(request.get("key", str)))


ROUTES: Routes = {"list": listing, "read": read}
