"""Recording what a function does to tensors, as a list of steps.

The function is run on Recorded tensors, which stand for real ones and note each operation on them.
Whatever it makes without them, such as a mask of a triangle, is an ordinary tensor, and so a
constant of the recording. The function must be pure, and must not branch on numbers: a derivative
rule is, as JAX and torch.compile trace it too.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from .. import _core, _eager
from .._table import PUBLIC, RUN, TABLE, Array, Arrays
from .tensors import TORCH

_MATMUL = PUBLIC["matmul"]
_MATMUL_DEFAULTS = tuple(option.default for option in TABLE[_MATMUL].options)
_MATMUL_SETTINGS = _MATMUL_DEFAULTS, False, 1, False, None, False, RUN
_PRODUCTS = torch.matmul, torch.Tensor.matmul, torch.Tensor.__matmul__

# Up to this size frit's product is the faster on every device, and costs the host half as much.
_SMALL = 32
_MOST_AXES = 12  # FRIT_MAX_AXES

# What a function may ask of a tensor that is the same in every replay.
_DESCRIPTIONS = "shape", "ndim", "dtype", "device", "size", "dim", "numel", "is_floating_point"


class NotRecordable(RuntimeError):
    """The function did something that a replay could not repeat."""


class Slot(NamedTuple):
    """A tensor that differs between replays: an argument, or a result of a step."""

    number: int
    dtype: Any
    device: Any


class Step(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    results: Slot | tuple[Slot, ...]


class Recording(NamedTuple):
    arguments: tuple[Slot | None, ...]
    steps: list[Step]
    results: Arrays  # Slots, constants and Nones


def replace_in(x: Any, kind: type, replacement: Callable[[Any], Any]) -> Any:
    """x, with replacement(y) for each y of this kind in it, or in its tuples, lists and dicts."""
    if isinstance(x, kind):
        return replacement(x)
    if isinstance(x, (tuple, list)):
        replaced = [replace_in(y, kind, replacement) for y in x]
        return tuple(replaced) if isinstance(x, tuple) else replaced
    if type(x) is dict and x:
        return {name: replace_in(y, kind, replacement) for name, y in x.items()}
    return x


def run_frit(index: int, inputs: Arrays, *settings: Any) -> Arrays:
    """A call of frit, with the arguments of _core.run."""
    return _eager.run(TORCH, index, inputs, *settings)


def small_product(A: Array, B: Array) -> Array:
    return _core.run(TORCH, _MATMUL, (A, B, None), *_MATMUL_SETTINGS)[0]


def _is_small(x: Array) -> bool:
    return bool(2 <= x.ndim <= _MOST_AXES and max(x.shape[-2:]) <= _SMALL and x.is_floating_point())


def suit_frit(A: Array, B: Array) -> bool:
    return _is_small(A) and _is_small(B) and A.dtype == B.dtype


def _only_adds_axes(index: Any) -> bool:
    return all(x is None or x is ... for x in (index if type(index) is tuple else (index,)))


def _is_reshape(function: Any, arguments: Arrays, result: Array) -> bool:
    if function is torch.Tensor.__getitem__:
        return _only_adds_axes(arguments[1])
    if function in (torch.Tensor.expand, torch.Tensor.sum_to_size, torch.broadcast_to):
        return bool(result.numel() == arguments[0].numel() > 0)
    return function in (torch.Tensor.reshape, torch.reshape)


def _writes_in_place(function: Any, keywords: dict[str, Any]) -> bool:
    name = getattr(function, "__name__", "")
    is_augmented = name.startswith("__i") and name != "__invert__"
    return is_augmented or (name.endswith("_") and not name.endswith("__")) or "out" in keywords


class Recorder:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.slots = 0

        # What a Recorded is to code that goes round __torch_function__, which then fails.
        self.no_numbers = torch.empty((), device="meta")

    def wrap(self, x: Array) -> Array:
        recorded = torch.Tensor._make_subclass(Recorded, self.no_numbers)
        recorded.recorder, recorded.plain, recorded.slot = (
            self,
            x,
            Slot(self.slots, x.dtype, x.device),
        )
        self.slots += 1
        return recorded

    def call(self, function: Any, arguments: Arrays, keywords: dict[str, Any]) -> Any:
        """function(*arguments, **keywords), which becomes a step."""
        if _writes_in_place(function, keywords):
            raise NotRecordable(f"{function} writes a tensor")
        plain, plain_keywords = _plain(arguments), _plain(keywords)
        if function in _PRODUCTS and suit_frit(*plain):
            function = small_product
        results = function(*plain, **plain_keywords)

        is_one = isinstance(results, torch.Tensor)
        if is_one and _is_reshape(function, plain, results):
            if results.shape == plain[0].shape:
                return arguments[0]
            function, keywords = torch.Tensor.reshape, {}
            arguments = arguments[0], tuple(results.shape)
        if not is_one and not (
            isinstance(results, tuple) and all(isinstance(x, torch.Tensor) for x in results)
        ):
            raise NotRecordable(f"{function} gives something that is no tensor")

        wrapped = self.wrap(results) if is_one else tuple(map(self.wrap, results))
        self.steps.append(Step(function, _slots(arguments), _slots(keywords), _slots(wrapped)))
        return wrapped if is_one else type(results)(wrapped)


class Recorded(torch.Tensor):
    recorder: Recorder
    plain: Array
    slot: Slot

    @classmethod
    def __torch_function__(
        cls, function: Any, types: Any, arguments: Arrays = (), keywords: Any = None
    ) -> Any:
        found = [x for x in arguments if type(x) is Recorded]
        if not found:
            replace_in((arguments, keywords), Recorded, found.append)
        return found[0].recorder.call(function, arguments, keywords or {})


def _describe_as_plain(name: str) -> None:
    setattr(Recorded, name, property(lambda x: getattr(x.plain, name)))


for _name in _DESCRIPTIONS:
    _describe_as_plain(_name)


def _plain(x: Any) -> Any:
    return replace_in(x, Recorded, lambda y: y.plain)


def _slots(x: Any) -> Any:
    return replace_in(x, Recorded, lambda y: y.slot)


def recorder_of(arrays: Arrays) -> Recorder | None:
    for x in arrays:
        if type(x) is Recorded:
            return x.recorder
    return None


def _address(x: Array) -> int:
    """What a tensor has in common with its views."""
    return int(x.untyped_storage().data_ptr())


def record(function: Callable[..., Arrays], arguments: Arrays) -> tuple[Recording, Arrays]:
    """The steps of function(*arguments), and its results. Each of these is a tensor or None."""
    recorder = Recorder()
    wrapped = tuple(x if x is None else recorder.wrap(x) for x in arguments)

    # Autograd may adopt a result as a leaf's .grad, and add to it later. So it must be no constant,
    # and no view of an argument or of another result.
    taken = {_address(x) for x in arguments if x is not None}

    def own(x: Array) -> Array:
        if type(x) is not Recorded or _address(x.plain) in taken:
            x = recorder.call(torch.clone, (x,), {})
        taken.add(_address(x.plain))
        return x

    results = tuple(x if x is None else own(x) for x in function(*wrapped))
    return Recording(_slots(wrapped), recorder.steps, _slots(results)), _plain(results)


def constant_bytes(recording: Recording) -> int:
    """The memory of the tensors that a recording keeps alive."""
    constants: list[Array] = []
    replace_in(recording.steps, torch.Tensor, constants.append)
    return sum({_address(x): int(x.untyped_storage().nbytes()) for x in constants}.values())
