"""Random arrangements of checkouts, which can be imagined as a topology or built with git."""

import posixpath
import shutil
from dataclasses import dataclass, field

from hypothesis import strategies as st
from pyrsistent import pmap

from kontext import Checkout, Declaration, Topology
from kontext.domain.routing.git_dirs import Defect
from kontext.domain.routing.topology import Folder, ProbedPaths
from tests.repos import git, new_repo, save

# Few names, so that they collide; awkward ones, so that spelling matters.
NAMES = ["a", "b", "src", "my lib", "-x", "[id]", "ž:2"]
names = st.sampled_from(NAMES)
relative_paths = st.lists(st.sampled_from([*NAMES, "..", "."]), min_size=1, max_size=4).map(
    "/".join
)
UNUSABLE = ("orphaned", "moved", "copied", "displaced", "dangling", "jj", "bare")


@dataclass
class Blueprint:
    """All paths are relative to a base folder. Home is `a`."""

    folders: list = field(default_factory=lambda: ["", "a"])
    files: list = field(default_factory=list)
    links: dict = field(default_factory=dict)  # to a target, relative to the base
    checkouts: dict = field(default_factory=lambda: {"a": ("clone", None)})  # to a kind and a host
    start: str = "a"
    declared_links: list = field(default_factory=list)  # submodules that a link has replaced

    def owner(self, path):
        holders = [root for root in self.checkouts if f"{path}/".startswith(f"{root}/")]
        root = max(holders, key=len, default=None)
        return None if root is None or self.checkouts[root][0] == "bare" else root

    def usable(self):
        return [root for root, (kind, _) in self.checkouts.items() if kind not in UNUSABLE]

    def clone_of(self, root):
        kind, host = self.checkouts[root]
        return self.clone_of(host) if kind == "worktree" else root

    def submodules(self, root):
        return [inner for inner, made in self.checkouts.items() if made == ("submodule", root)]

    def workspace(self):
        home = self.owner(self.start)
        members = [r for r in self.usable() if home and self.clone_of(r) == self.clone_of(home)]
        for root in members:
            members += [inner for inner in self.submodules(root) if inner not in members]
        return set(members)

    def places(self):
        return [*self.folders[1:], *self.files, *self.links]


@st.composite
def blueprints(draw, most_steps=14, unusable=False, links=True, names=names):
    plan = Blueprint()
    kinds = ["folder", "file", "file", "link", "submodule", "submodule", "worktree", "clone"]
    kinds = [kind for kind in kinds if links or kind != "link"] + ["unusable"] * 3 * unusable
    for _ in range(draw(st.integers(3, most_steps))):
        parent = draw(st.sampled_from(plan.folders))
        path, kind = posixpath.join(parent, draw(names)), draw(st.sampled_from(kinds))
        if path in plan.places():
            continue
        if kind == "file":
            plan.files.append(path)
        elif kind == "link":
            plan.links[path] = draw(st.sampled_from([*plan.places(), path, "b/gone"]))
            if plan.owner(path) in plan.usable() and draw(st.booleans()):
                plan.declared_links.append(path)
        else:
            host = plan.owner(path)
            plan.folders.append(path)
            if kind == "worktree":
                plan.checkouts[path] = kind, draw(st.sampled_from(plan.usable()))
            elif kind == "unusable":
                made = draw(st.sampled_from(UNUSABLE)), draw(st.sampled_from(plan.usable()))
                plan.checkouts[path] = made
            elif kind == "clone" or (kind == "submodule" and host in plan.usable()):
                plan.checkouts[path] = kind, host if kind == "submodule" else None
    plan.start = draw(st.sampled_from(["a", "a", *plan.folders]))
    return plan


def imagine(plan, base="/w", extra_declarations=(), ignores_case=False):
    """The topology of one who has looked at every name in every folder."""

    def at(path):
        return posixpath.join(base, path).rstrip("/")

    def named(paths, folder):
        return frozenset(
            posixpath.basename(p) for p in paths if p and posixpath.dirname(p) == folder
        )

    every = frozenset([*NAMES, "gone", "w", "ž"])
    folders = {"/": Folder(folders=frozenset({"w"}), absent=every - {"w"})}
    for folder in plan.folders:
        seen = [named(paths, folder) for paths in (plan.files, plan.folders, plan.links)]
        spellings = {name.upper(): name for each in seen for name in each if ignores_case}
        folders[at(folder)] = Folder(*seen, every.difference(*seen), pmap(spellings))
    checkouts = [
        Checkout(
            at(root),
            f"{at(plan.clone_of(root))}/.git",
            has_store=True,
            declarations=[
                *(Declaration(inner, inner[len(root) + 1 :]) for inner in plan.submodules(root)),
                *extra_declarations,
            ],
            _defect=Defect(kind) if kind in UNUSABLE else None,
        )
        for root, (kind, _) in plan.checkouts.items()
    ]
    targets = pmap({at(link): at(target) for link, target in plan.links.items()})
    return Topology(
        at(plan.start), checkouts, user_home=base, _seen=ProbedPaths(pmap(folders), targets)
    )


def build(plan, base):
    for folder in plan.folders:
        kind, host = plan.checkouts.get(folder, (None, None))
        (base / folder).mkdir(exist_ok=True)
        if kind == "worktree":
            git(base / host, "worktree", "add", "--detach", base / folder)
        elif kind in UNUSABLE:
            _build_unusable(kind, base / folder, base / host)
        elif kind:
            new_repo(base / folder)
            for key, value in (("bare", "true"), ("worktree", "..")):  # which git does not heed
                with (base / folder / ".git/config").open("a") as config:
                    config.write(f"[mytool]\n\t{key} = {value}\n")
        if kind == "submodule":
            _declare(base, host, folder)
            if len(folder) % 2 and "-x" not in folder:  # as `git submodule update` leaves one
                git(base / host, "submodule", "absorbgitdirs", "--", folder[len(host) + 1 :])
    for link in plan.declared_links:
        _declare(base, plan.owner(link), link)
    for file in plan.files:
        (base / file).touch()
    for number, (link, target) in enumerate(plan.links.items()):
        relative = posixpath.relpath(base / target, (base / link).parent)
        (base / link).symlink_to(relative if number % 2 else base / target)


def _declare(base, host, folder):
    path = folder[len(host) + 1 :]
    pin = f"160000,{git(base / host, 'rev-parse', 'HEAD')},{path}"
    git(base / host, "update-index", "--add", "--cacheinfo", pin)
    git(base / host, "config", "-f", ".gitmodules", f"submodule.{folder}.path", path)


def _build_unusable(kind, root, host):
    git_dir = git(host, "rev-parse", "--absolute-git-dir")
    if kind == "orphaned":
        git(host, "worktree", "add", "--detach", root)
        shutil.rmtree(git(root, "rev-parse", "--absolute-git-dir"))
    elif kind == "moved":
        root.rmdir()
        former = root.with_name(f"former {root.name}")
        git(host, "worktree", "add", "--detach", former)
        former.rename(root)
    elif kind == "copied":
        save(host, {"work.txt": ""})
        save(root, {".git": f"gitdir: {git_dir}\n"})
    elif kind == "displaced":
        git(new_repo(root), "config", "core.worktree", host)
    elif kind == "dangling":
        save(root, {".git": "gitdir: ../gone\n"})
    elif kind == "jj":
        save(root, {".jj/repo": f"{host}/.jj/repo"})
    else:
        git(root, "init", "--quiet", "--bare", ".bare")
        save(root, {".git": "gitdir: ./.bare\n"})
