"""A scratch folder that only one process can see, with a hard cap, gone when the process is."""

import os

from compete.referee.sandbox.kernel import checked, libc

MOST_FILES = 4096

_NEW_MOUNTS, _NEW_USERS = 0x0002_0000, 0x1000_0000
_NO_SUID, _NO_DEVICES, _RECURSIVE, _PRIVATE = 2, 4, 1 << 14, 1 << 18


def gain_right_to_mount() -> None:
    """Move a template into namespaces of its own, in which its forks may mount."""
    if libc.unshare(_NEW_MOUNTS) < 0:
        user, group = os.getuid(), os.getgid()
        checked(libc.unshare(_NEW_USERS | _NEW_MOUNTS), "making a user namespace")
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    checked(libc.mount(b"none", b"/", None, _RECURSIVE | _PRIVATE, None), "mount")


def mount_scratch(folder: str, *, size: int) -> None:
    checked(libc.unshare(_NEW_MOUNTS), "unshare")
    options = b"size=%d,nr_inodes=%d,mode=0700" % (size, MOST_FILES)
    flags = _NO_SUID | _NO_DEVICES
    checked(libc.mount(b"scratch", folder.encode(), b"tmpfs", flags, options), "mount")
