"""Starting a store, connecting agent hosts, and the hooks that hosts and git run."""
