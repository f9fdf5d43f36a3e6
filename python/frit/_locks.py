"""Locks that a fork waits for, so that no child inherits one from a thread that it lacks."""

import itertools
import os
import threading
import weakref

_locks: "weakref.WeakValueDictionary[int, threading.RLock]" = weakref.WeakValueDictionary()
_numbers = itertools.count()
_making = threading.RLock()  # whoever holds it waits for no other lock
_forking = threading.local()  # `taken`: the locks that this thread holds across its fork


def new_lock() -> "threading.RLock":
    """A thread that holds one of these may take only those that were made after it."""
    with _making:
        lock = _locks[next(_numbers)] = threading.RLock()
    return lock


def _take_all() -> None:
    """The threads that it waits for may make more locks, so it goes on until it finds no more."""
    taken = _forking.taken = set()
    while True:
        _making.acquire()
        # valuerefs is a copy, so a lock that is dropped meanwhile does not disturb the loop.
        locks = [reference() for reference in _locks.valuerefs()]
        missing = [lock for lock in locks if lock is not None and lock not in taken]
        if not missing:
            taken.add(_making)
            return
        _making.release()
        for lock in missing:
            lock.acquire()
            taken.add(lock)


def _release_all() -> None:
    for lock in vars(_forking).pop("taken", ()):
        lock.release()


os.register_at_fork(before=_take_all, after_in_parent=_release_all, after_in_child=_release_all)
