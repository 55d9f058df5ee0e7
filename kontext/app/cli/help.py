"""What `--help` adds: the commands grouped by job, and an example of each."""

import click

JOBS = {
    "Every day": "brief search why read capture inbox promote review",
    "Setting up": "demo init connect status hooks inherit semantic export completion",
    "Several agents": "worktree route workbench project task",
    "Tending entries": "log check drift challenge confirm link learn prepare-commit verify trust",
    "Run by agent hosts and git": "mcp hook",
}

# The arguments after each command's name.
EXAMPLES = {
    "brief": "--focus src/cart.ts",
    "search": '"how are prices rounded"',
    "why": "src/round.ts:40-55",
    "read": "kx:ties-to-even",
    "log": "--all --path src/cart",
    "route": "pricing/src/round.ts ../handbook/README.md",
    "capture": '--kind convention --title "Money is whole cents" --path "src/**"',
    "inbox": "review",
    "promote": "--all",
    "prepare-commit": "--dir pricing",
    "challenge": 'server-carts "Guest carts are kept in the browser"',
    "confirm": 'server-carts --reason "Checked against src/cart.ts"',
    "verify": "no-floats",
    "trust": "no-floats",
    "review": "--base main --fail",
    "drift": "--base v1.0",
    "link": "--write",
    "check": "--staged",
    "status": "--dir pricing",
    "init": "--dir pricing",
    "inherit": "../handbook",
    "learn": "--from history --limit 5",
    "connect": "claude --write --hooks",
    "export": "cursor --write",
    "hooks install": "",
    "hooks uninstall": "",
    "hooks status": "",
    "semantic on": "",
    "semantic off": "",
    "semantic status": "",
    "worktree add": "guest-carts --from main",
    "worktree init": "../shop-guest-carts",
    "worktree list": "",
    "worktree land": 'guest-carts --message "Keep guest carts" --check "npm test"',
    "worktree remove": "guest-carts",
    "worktree restore": "guest-carts",
    "project create": 'Checkout --instructions "Keep the public API stable."',
    "project list": "--search checkout",
    "project show": "project-1",
    "project choices": "",
    "project agent": "opencode",
    "project library": "--search rounding",
    "project configure": "project-1 --name Payments",
    "project add-todo": 'project-1 "Round once"',
    "project edit-todo": "project-1 todo-1 --status done",
    "project add-asset": "project-1 src/round.ts",
    "project add-skill": "project-1 skills/release/SKILL.md",
    "project add-connector": "project-1 tracker",
    "project update": "project-1 asset-1",
    "project remove": "project-1 asset-1",
    "project activity": "project-1 --limit 10",
    "project archive": "project-1",
    "project restore": "project-1",
    "task create": 'project-1 --message "Round once" --ref asset-1 --worktree',
    "task list": "project-1",
    "task show": "task-1",
    "task context": "task-1",
    "task changes": "task-1 --path src/round.ts",
    "task queue": 'task-1 --message "Then add a test"',
    "task configure": "task-1 --mode plan",
    "task withdraw": "task-1 2",
    "task cancel": "task-1",
    "task report": "task-1 completed",
    "task run": "task-1 --agent opencode",
    "task send": 'task-1 --message "Now fix the second point"',
    "task history": "task-1",
    "mcp": "--allow ~/src",
    "hook": "pre-commit",
    "workbench": "--no-open",
    "demo": "example",
    "completion": "bash",
}


def write_jobs(formatter: click.HelpFormatter, summaries: dict[str, str]) -> None:
    width = max(map(len, summaries))
    for job, names in JOBS.items():
        with formatter.section(job):
            formatter.write_dl([(name.ljust(width), summaries[name]) for name in names.split()])


def format_example(name: str) -> str:
    """The first line tells click not to wrap it, so that it can be pasted."""
    return f"\b\nExample:\n  kontext {name} {EXAMPLES[name]}".rstrip()
