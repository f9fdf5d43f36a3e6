"""A controller's model and residuals, as its settings name them."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

from .._robot import Robot
from .._robot.calls import as_frames
from .._robot.library import pack_model
from . import functions
from .library import Settings


def enter_model(
    settings: Settings,
    model: Robot | Callable[..., Any],
    frames: str | Sequence[str] | None,
    residuals: Callable[..., Any] | None,
) -> Any:
    """Enters the model and the residuals in the settings. Returns what those then point to."""
    owner: Any = model  # of what the settings point to
    parameters: set[int] = set()
    if isinstance(model, Robot):
        owner = pack_model(model._model)
        names = () if frames is None else as_frames(frames)
        indices = [model._run.tables.find_frame(name) for name in names]
        settings.robot = ctypes.addressof(owner)
        settings.frame_count = len(indices)
        settings.frames = (ctypes.c_int * len(indices))(*indices)
        sizes: tuple[int, ...] = model.nq + model.nv, model.nv
    else:
        if frames is not None:
            raise ValueError("MPC: only a robot has frames")
        dynamics = functions.describe("dynamics", model)
        if len(dynamics.inputs) < 2:
            raise ValueError("MPC: the dynamics must take x, u and perhaps parameters")
        settings.dynamics, sizes = dynamics.function, dynamics.inputs[:2]
        settings.state_size, settings.control_size = sizes
        parameters.update(dynamics.inputs[2:3])
    if residuals is not None:
        terms = functions.describe("residuals", residuals, sizes)
        settings.residuals, settings.residual_size = terms.function, terms.values
        parameters.update(terms.inputs[2:3])
    if len(parameters) > 1:
        raise ValueError("MPC: the dynamics and the residuals must take the same parameters")
    settings.parameter_size = sum(parameters)
    return owner, residuals
