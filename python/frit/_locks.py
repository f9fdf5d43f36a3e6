"""Locks that a fork waits for, so that no child inherits one from a thread that it lacks."""

import itertools
import os
import threading
import weakref

_locks: "weakref.WeakValueDictionary[int, threading.RLock]" = weakref.WeakValueDictionary()
_numbers = itertools.count()
_forking = threading.local()  # `taken`: the locks that this thread holds across its fork


def new_lock() -> "threading.RLock":
    """A thread that holds one of these may take only those that were made after it."""
    lock = _locks[next(_numbers)] = threading.RLock()
    return lock


def _take_all() -> None:
    _forking.taken = []
    for reference in _locks.valuerefs():  # a copy, to which other threads cannot add
        if lock := reference():
            lock.acquire()
            _forking.taken.append(lock)


def _release_all() -> None:
    for lock in vars(_forking).pop("taken", ()):
        lock.release()


os.register_at_fork(before=_take_all, after_in_parent=_release_all, after_in_child=_release_all)
