"""A step on one of PyTorch's tensors that needs no conversion.

The general route asks a dozen questions of its arrays and makes several views of them, which for
one robot takes as long as the GPU's work does.
"""

import torch

from .._table import Array, Shape
from ..op._torch import LIBRARY
from .library import Controller


class Shortcut:
    """Takes the states that are like one which the general route has taken as it lay."""

    __slots__ = "_control", "_control_shape", "_controller", "_device", "_dtype", "_gpu", "_shape"

    def __init__(self, controller: Controller, state: Array, control_shape: Shape) -> None:
        self._controller, self._control = controller, controller.field("control")
        self._shape, self._dtype, self._device = state.shape, state.dtype, state.device
        self._gpu, self._control_shape = state.get_device(), control_shape

    def step(self, state: Array) -> Array | None:
        """The control, or None if the state is not such a one."""
        if type(state) is not torch.Tensor or not LIBRARY.is_ready(state):
            return None
        is_alike = state.dtype is self._dtype and state.device == self._device
        if not is_alike or state.shape != self._shape:
            return None
        stream = None if self._gpu < 0 else torch._C._cuda_getCurrentRawStream(self._gpu)
        self._controller.step(stream, state.data_ptr())
        control = torch.empty(self._control_shape, dtype=self._dtype, device=self._device)
        self._controller.copy(stream, control.data_ptr(), self._control.address, self._control)
        return control
