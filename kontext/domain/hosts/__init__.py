"""Agent hosts and git: how kontext is started, connected and hooked into them."""
