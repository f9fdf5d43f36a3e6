"""Calls per-thread functions on batches of NumPy arrays, whose matrices are indexed [row, col]."""

import math

import numpy as np
from harness import Routine


class Functions:
    """Functions(so3_exp="3 -> 3x3", dot3="3 3 -> =") states each one's arguments in order.

    A shape is an array, `.` a number and `=` the returned number; `=3` is a returned frit_penalty.
    All share one kernel. With alias=k, the first output lies over input k.
    """

    def __init__(self, **signatures):
        self.signatures = {
            name: [side.split() for side in text.split("->")] for name, text in signatures.items()
        }
        cases = [f"if (choice == {k}) {{ {self.call(n)} }}" for k, n in enumerate(signatures)]
        body = "\n".join([*cases, "return 0;"])
        self.routine = Routine(body, pointers="x", counts="choice first")

    @staticmethod
    def shape(word):
        return tuple(int(n) for n in word.strip(".=").split("x") if n)

    def offsets(self, name):
        words = [word for side in self.signatures[name] for word in side]
        return np.cumsum([0] + [math.prod(self.shape(word)) for word in words])

    def call(self, name):
        inputs, outputs = self.signatures[name]
        places = [f"x + {offset}" for offset in self.offsets(name)]
        places[len(inputs)] = "x + first"
        pairs = list(zip(inputs + outputs, places, strict=False))
        arguments = [f"*({at})" if word == "." else at for word, at in pairs if word[0] != "="]
        call = f"frit_{name}({', '.join(arguments)})"
        if outputs[-1] == "=3":
            store = "x[first] = p.value; x[first + 1] = p.grad; x[first + 2] = p.hess;"
            return f"FRITI_JOIN(frit_penalty_f, BITS) p = {call}; {store}"
        return f"*({pairs[-1][1]}) = {call};" if outputs[-1] == "=" else f"{call};"

    def __call__(self, team, dtype, name, *arrays, alias=None):
        inputs, outputs = ([self.shape(word) for word in side] for side in self.signatures[name])
        offsets = self.offsets(name)
        columns = [
            (np.swapaxes(a, -1, -2) if len(shape) == 2 else np.asarray(a)).reshape(
                -1, math.prod(shape)
            )
            for a, shape in zip(arrays, inputs, strict=True)
        ]
        x = np.full((max(map(len, columns)), 2 * offsets[-1]), np.nan, dtype)
        for column, offset in zip(columns, offsets, strict=False):
            x[:, offset : offset + column.shape[1]] = column
        starts = list(offsets[len(inputs) : -1])
        starts[0] = starts[0] if alias is None else offsets[alias]
        self.routine.map(team, x=x, choice=list(self.signatures).index(name), first=starts[0])
        results = [
            x[:, start : start + math.prod(shape)].reshape(-1, *shape[::-1]).astype(float)
            for start, shape in zip(starts, outputs, strict=True)
        ]
        results = [result.swapaxes(-1, -2) if result.ndim > 2 else result for result in results]
        return results[0] if len(results) == 1 else results


def skew(v):
    return np.cross(v[..., None, :], np.eye(3, dtype=int)).swapaxes(-1, -2)


def rounded(dtype, array):
    """Doubles that the precision holds exactly."""
    return np.asarray(array).astype(dtype).astype(float)


def directions(rng, count, n=3):
    v = rng.standard_normal((count, n))
    return v / np.linalg.norm(v, axis=1, keepdims=True)


def assert_close(got, expected, dtype, units=64):
    """Each item is within so many units of rounding of the greater of 1 and its largest element."""
    expected = np.broadcast_to(np.asarray(expected, float), got.shape).reshape(len(got), -1)
    error = np.abs(got.reshape(expected.shape) - expected).max(axis=1)
    scale = np.maximum(1, np.abs(expected).max(axis=1))
    assert (error / scale).max() <= units * np.finfo(dtype).eps / 2
