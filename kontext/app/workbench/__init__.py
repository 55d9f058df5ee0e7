"""The local page for projects and tasks: its server here, its assets in `static`."""
