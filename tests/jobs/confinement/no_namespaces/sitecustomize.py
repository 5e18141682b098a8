"""With this folder in PYTHONPATH, the kernel refuses `unshare`, as it does under Docker's default seccomp filter."""

import ctypes
import errno
import os
import struct

_UNSHARE = {"x86_64": 272, "aarch64": 97}[os.uname().machine]
_LOAD_NUMBER, _JUMP_IF_EQUAL, _RETURN, _ERRNO, _ALLOW = 0x20, 0x15, 0x06, 0x50000, 0x7FFF0000
_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _FILTER = 22, 38, 2

_steps = [
    (_LOAD_NUMBER, 0, 0, 0),
    (_JUMP_IF_EQUAL, 0, 1, _UNSHARE),
    (_RETURN, 0, 0, _ERRNO | errno.EPERM),
    (_RETURN, 0, 0, _ALLOW),
]
_code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in _steps))
_prctl = ctypes.CDLL(None).prctl
_prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
_prctl(_PR_SET_SECCOMP, _FILTER, struct.pack("HP", len(_steps), ctypes.addressof(_code)), 0, 0)
