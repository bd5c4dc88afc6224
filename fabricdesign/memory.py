"""Tells a lack of memory from other failures. It is in use before any library is, and so imports none."""

from __future__ import annotations

import errno

OUT_OF_MEMORY = "ran out of memory"
OUT_OF_MEMORY_FIX = "free some memory, raise its limit (ulimit -v, ulimit -d), or use a smaller design"
LIBRARIES_FIX = "free some memory, or raise its limit (ulimit -v, ulimit -d): even a small design needs about 350 MB"

_LIBRARY_BYTES = 320 * 2**20
"""The address space that the libraries take in a small review. It is also more than any one of them asks for."""
_SIGNS_IN_MESSAGES = (
    "failed to map segment",
    "cannot map zero-fill pages",
    "cannot allocate memory",
    "out of memory",
    "bad_alloc",
    "can't start new thread",
)
"""What the dynamic loader, C++ and Python say where they get no memory."""


def has_room_for_libraries() -> bool:
    """Ask the system for as much as the libraries take. The pages are never touched, so this costs nothing."""
    try:
        bytes(_LIBRARY_BYTES)
    except MemoryError:
        return False
    return True


def is_out_of_memory(error: BaseException) -> bool:
    """Tell whether a lack of memory is behind an error. Libraries wrap the first error in others of their own."""
    chain = [error]
    while (earlier := chain[-1].__cause__ or chain[-1].__context__) and earlier not in chain:
        chain.append(earlier)
    if any(map(_is_refused_memory, chain)):
        return True
    # The signs have other causes too, such as a folder mounted noexec or a limit on threads.
    return any(map(_has_sign_of_no_memory, chain)) and not has_room_for_libraries()


def _is_refused_memory(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno == errno.ENOMEM
    return isinstance(error, MemoryError)


def _has_sign_of_no_memory(error: BaseException) -> bool:
    # An extension module that gets no memory may fail without saying why, which Python reports as a SystemError.
    if isinstance(error, SystemError):
        return True
    message = str(error).lower()
    return any(sign in message for sign in _SIGNS_IN_MESSAGES)
