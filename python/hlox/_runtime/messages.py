"""Python values between processes, any number of which may share each end of a socket.

A message is a file, passed by its descriptor. So it arrives whole, and no sender waits for it.
"""

import array
import pickle
import socket
import tempfile
from typing import Any


def pair() -> tuple[socket.socket, socket.socket]:
    ends = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    for end in ends:
        end.setblocking(True)  # Whatever `socket.setdefaulttimeout` says.
    return ends


def send(end: socket.socket, value: object) -> None:
    with tempfile.TemporaryFile() as file:
        pickle.dump(value, file, protocol=5)
        file.seek(0)
        rights = socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [file.fileno()])
        end.sendmsg([b"."], [rights], socket.MSG_NOSIGNAL)


def receive(end: socket.socket) -> Any:
    """Raises EOFError once the other end is closed."""
    _, descriptors, *_ = socket.recv_fds(end, 1, 1)
    if not descriptors:
        raise EOFError
    with open(descriptors[0], "rb") as file:
        return pickle.load(file)
