"""The file system, without git.

`files` reads a working tree one path component at a time, so that no symlink is followed, and gives
each file a stamp that changes with its contents. `folder_watch` spares a server most of those
stamps. `writing` replaces files atomically, and only operations that write may import it.

    tree = WorkingTree("/home/ann/shop")
    tree.read("README.md")  # Success(b"...")
    tree.read(".env")  # Failure(FileError.CREDENTIALS)
"""
