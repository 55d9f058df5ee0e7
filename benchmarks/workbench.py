"""The page in Chromium: a large picker, history and store, each against a small one."""

import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from pyrsistent import pvector

from benchmarks import notes
from benchmarks.fixtures import repository, sources
from benchmarks.measuring import medians_in_turn
from benchmarks.report import Comparison, compared
from kontext.adapters.state.file import StateFile
from kontext.adapters.state.project_tables import ProjectState
from kontext.domain.projects.project import Pin, Pinned, Todo, log_change
from tests.integration.agents.bench import Bench as User
from tests.integration.workbench.serving import CHROMIUM, Server, chromium
from tests.repos import git

FEW, ITEMS, MESSAGES, ROUNDS, TARGET = 50, 5000, 500, 11, 3
SCRIPTED = Path(__file__).parents[1] / "tests/agents/scripted.py"

# Script and layout, timed in the page. Waiting for a frame would round both sizes up to 16 ms.
TIMED = """async ([act, argument, selector, text]) => {
  const acts = {
    go(query) {
      history.pushState(null, "", query);
      dispatchEvent(new PopStateEvent("popstate"));
    },
    type(words) {
      document.execCommand("insertText", false, words);
    },
  };
  await new Promise((resolve) => setTimeout(resolve, 100));
  const shown = new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
      if (!document.querySelector(selector)?.textContent.includes(text)) return;
      watcher.disconnect();
      resolve();
    });
    watcher.observe(document.body, { subtree: true, childList: true, characterData: true });
  });
  const start = performance.now();
  acts[act](argument);
  await shown;
  document.body.getBoundingClientRect();
  return performance.now() - start;
}"""


def _fill(user, items):
    """Half todos, and half assets."""
    root, commit = user.root, git(user.root, "rev-parse", "HEAD")
    files = [line.split()[2:] for line in git(root, "ls-tree", "-r", "HEAD").splitlines()]
    assets = [
        Pinned(f"asset-{number}", path, Pin(str(root), path, commit, blob, f"{root}/.git"))
        for number, (blob, path) in enumerate(files)
    ]
    todos = [Todo(f"todo-{number}", f"Check step {number}") for number in range(items // 2)]
    with ProjectState(StateFile(f"{root}/.git")).writing() as transaction:
        filled = replace(
            transaction.read_project(user.project), todos=pvector(todos), assets=pvector(assets)
        )
        transaction.save_project(log_change(filled, user.project, "filled"))


def _talk(user, project, messages, tasks):
    """Tasks that share one session, so that each round can open one that the server has not."""
    first = user.task("Begin", project=project)
    user.answer("task", "run", first, "--agent", "scripted")
    user.lengthen_history(messages - 2)
    with ProjectState(StateFile(f"{user.root}/.git")).writing() as transaction:
        copies = [
            replace(transaction.read_task(first), id=transaction.new_id("task"))
            for _ in range(tasks)
        ]
        return [transaction.save_task(log_change(copy, copy.id, "created")).id for copy in copies]


class _Page:
    def _timed(self, *arguments):
        return self.page.evaluate(TIMED, arguments)


class _Case(_Page):
    def __init__(self, stack, browser, folder, items, messages):
        root = repository(folder / "shop", sources(items // 2))
        private = {"HOME": str(folder), "AGENT_LOG": str(folder / "agent.log")}
        user = stack.enter_context(User(root, dict(os.environ) | private))
        user.define_agent("scripted", sys.executable, SCRIPTED)
        _fill(user, items)
        self.full, self.plain = user.project, user.new_project("")
        self.tasks = _talk(user, self.plain, messages, ROUNDS + 1)
        self.last_words = f"Message {messages - 3}."
        self.page = browser.new_page()
        self.page.goto(Server(user).address)
        self.page.get_by_role("main").wait_for()

    def open_project(self, _):
        self._timed("go", "/?view=repositories", "main", "Repositories")
        return self._timed("go", f"/?project={self.full}", "main", "Check step 0")

    def open_picker(self, _):
        self.page.get_by_role("textbox", name="Message").fill("")
        return self._timed("type", "@", "[role=listbox]", "src/")

    def filter_picker(self, _):
        return self._timed("type", "check step", "[role=option]", "Check step 0")

    def open_history(self, round):
        self._timed("go", f"/?project={self.plain}", "main", "No todos yet")
        task = f"/?project={self.plain}&task={self.tasks[round]}"
        return self._timed("go", task, "[role=log]", self.last_words)


class _Store(_Page):
    def __init__(self, stack, browser, folder, entries):
        root = repository(folder / "shop", sources(100) | notes.entries(range(entries)))
        user = stack.enter_context(User(root, dict(os.environ) | {"HOME": str(folder)}))
        self.project, self.count = user.project, f"{entries:,} entries"
        self.page = browser.new_page()
        self.page.goto(Server(user).at(view="knowledge"))
        self.page.get_by_text(self.count).wait_for(timeout=0)

    def _settled(self):
        """The page looks at the checkouts again once the list is drawn; that is not timed."""
        self.page.wait_for_timeout(1000)

    def open_knowledge(self, _):
        self._timed("go", f"/?project={self.project}", "main", "No todos yet")
        taken = self._timed("go", "/?view=knowledge", ".finder [role=status]", self.count)
        self._settled()
        return taken

    def filter_knowledge(self, _):
        self.page.get_by_label("Search entries").focus()
        taken = self._timed("type", notes.note(7).keyword, ".finder [role=status]", "1 entry")
        self._settled()
        return taken


def run(bench):
    if CHROMIUM is None:
        sys.exit("The workbench part needs chromium on PATH.")
    items, messages = bench.size(ITEMS), bench.size(MESSAGES)
    steps = [
        (f"Open a project of {items:,} items", _Case.open_project, None),
        ("Open its picker", _Case.open_picker, TARGET),
        ("Filter the picker", _Case.filter_picker, TARGET),
        (f"Load {messages} messages from the agent", _Case.open_history, TARGET),
        ("Open them again", _Case.open_history, TARGET),
    ]
    store_steps = [
        (f"Open the Knowledge view of {items:,} entries", _Store.open_knowledge, TARGET),
        ("Filter them", _Store.filter_knowledge, TARGET),
    ]
    with ExitStack() as stack:
        browser = stack.enter_context(chromium())
        large = _Case(stack, browser, bench.folder / "large", items, messages)
        small = _Case(stack, browser, bench.folder / "small", FEW, FEW)
        samplers = [partial(step, case) for _, step, _ in steps for case in (large, small)]
        sizes = {"full": items, "bare": FEW}.items()
        stores = [_Store(stack, browser, bench.folder / name, size) for name, size in sizes]
        samplers += [partial(step, store) for _, step, _ in store_steps for store in stores]
        taken = medians_in_turn(samplers, bench.rounds(ROUNDS))
    return compared(
        Comparison(name, many, f"with {FEW}", few, target)
        for (name, _, target), many, few in zip(
            steps + store_steps, taken[::2], taken[1::2], strict=True
        )
    )
