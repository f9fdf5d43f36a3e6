"""frit.MPC: a batch of nonlinear model predictive controllers."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .. import _call
from .._robot import Robot
from .._table import Array
from ..op._arrays import NUMPY, as_array, library_of, on_host
from ..op._library import DTYPES, integer, open_device
from . import traced
from .library import Controller, Settings
from .model import enter_model
from .shapes import Layout
from .transfers import Transfers

__all__ = ["MPC"]

_METHODS = "sqp", "mppi"
_HAVE_DEFAULT_WEIGHTS = {"velocity", "control", "residual"}


def _result(name: str, summary: str) -> property:
    return property(lambda mpc: mpc.get(name), doc=summary)


def _in_order(values: dict[str, Array]) -> list[tuple[str, Array]]:
    """The keywords of `set`, with poses split, and the controls before the states."""
    if "pose_targets" in values:
        if values.keys() & {"position_targets", "orientation_targets"}:
            raise ValueError("MPC: pose_targets gives the position and the orientation targets")
        _, poses = as_array(values.pop("pose_targets"))
        if poses.shape[-1:] != (7,):
            raise ValueError(f"MPC: a pose has 7 numbers, and the shape is {tuple(poses.shape)}")
        values |= {"position_targets": poses[..., :3], "orientation_targets": poses[..., 3:]}
    return sorted(values.items())


class MPC:
    """Nonlinear model predictive control of one system, or of a batch.

    Over `knots` knots, each item minimises a sum of weighted squares, w (value - target)^2 / 2,
    subject to its dynamics and its limits, from the measured state. `set` gives the targets and
    the weights, and `step` gives the controls. Making a controller compiles all that it needs.

    Parameters
    ----------
    model
        A Robot under torque control, or a function from frit.define that takes x, u and perhaps
        parameters, and gives the next x and perhaps its Jacobians in x and u. functools.partial
        may bind that function's options.
    frames
        The robot's frame, or list of frames, whose positions and orientations have targets.
    residuals
        A function of the same form, whose values are further terms of the cost.
    dt, period
        The time from knot to knot, which a robot needs, and from step to step, by default dt.
    batch
        The number of items. With None there is one, and no array has an axis for it.
    method, iterations
        "sqp" or "mppi", and how many of its iterations a step takes.
    max_qp_iterations
        The max_iterations of lqr_constrained, which bounds the time that a step may take.
    limits, limit_margin
        Whether states and controls have limits, which start as the robot's, and the part of a
        state's range that plans leave free at each end.
    disturbance_gain
        From 0 to 1: how much of each step's error of prediction joins the estimate of a constant
        disturbance, such as a payload's weight.
    samples, noise, noise_correlation, temperature, seed
        For MPPI. `noise` has no default. It is the standard deviation of the controls, or of a
        robot's accelerations, and may differ from one to the next. By default the temperature
        follows the spread of the rollouts' costs.
    """

    __slots__ = "__weakref__", "_controller", "_layout", "_lock", "_transfers", "_weighted"

    def __init__(
        self,
        model: Robot | Callable[..., Any],
        frames: str | Sequence[str] | None = None,
        *,
        residuals: Callable[..., Any] | None = None,
        knots: int = 32,
        dt: float | None = None,
        period: float | None = None,
        batch: int | None = None,
        method: Literal["sqp", "mppi"] = "sqp",
        iterations: int = 1,
        max_qp_iterations: int = 0,
        limits: bool = True,
        limit_margin: float = 0.01,
        disturbance_gain: float = 0.0,
        samples: int = 1024,
        noise: ArrayLike | None = None,
        noise_correlation: float = 0.0,
        temperature: float | None = None,
        seed: int = 0,
        dtype: DTypeLike = np.float32,
        device: str = "auto",
    ) -> None:
        if method not in _METHODS:
            raise ValueError(f'MPC: the method must be "sqp" or "mppi", not {method!r}')
        if np.dtype(dtype) not in DTYPES:
            raise TypeError(f"MPC: dtype must be float32 or float64, not {np.dtype(dtype)}")
        if 0 in (dt, period, temperature):  # which in C stand for None
            raise ValueError("MPC: dt, the period and the temperature must be positive, not 0")
        if noise is not None and method != "mppi":
            raise ValueError('MPC: only the method "mppi" has noise')
        settings = Settings(
            dtype=DTYPES[np.dtype(dtype)],
            batch=1 if batch is None else integer(batch, 32),
            knots=integer(knots, 32),
            dt=dt or 0,
            period=period or 0,
            method=_METHODS.index(method),
            iterations=integer(iterations, 32),
            max_qp_iterations=integer(max_qp_iterations, 32),
            no_limits=not limits,
            limit_margin=limit_margin,
            disturbance_gain=disturbance_gain,
            samples=integer(samples, 32),
            noise=0 if noise is None else np.max(on_host(noise, "noise")),
            noise_correlation=noise_correlation,
            temperature=temperature or 0,
            seed=integer(seed, 65),
        )
        pointed_to = enter_model(settings, model, frames, residuals)
        self._controller = Controller(open_device(str(device)), settings, pointed_to)
        self._layout = Layout(batch, knots, has_one_frame=isinstance(frames, str))
        nq = model.nq if isinstance(model, Robot) else None
        self._transfers = Transfers(self._controller, self._layout, nq)
        self._weighted: set[str] = set()
        self._lock = traced.Turns()
        if noise is not None:
            self.set(noise=noise)

    def __reduce__(self) -> tuple[Any, ...]:
        raise TypeError("a controller cannot be copied or pickled: make another")

    @property
    def device(self) -> str:
        return self._controller.device.name

    def get(self, name: str) -> Array:
        """A copy of one of the controller's arrays, of the same kind as the last state.

        That is anything that `set` takes, any of the results, or "costates", "state_multipliers",
        "control_multipliers" and "qp_iterations".
        """
        with self._lock:
            return self._transfers.read(name)

    def set(self, **values: Array) -> None:
        """Changes targets, weights, limits, parameters, the noise or the plan. Nothing is compiled.

        A term's names are NAME_targets and NAME_weights, where NAME is one of position,
        orientation, joint and velocity for a robot, state for other models, control and residual.
        A term that has targets, and has never had weights, gets weights of 1. pose_targets gives
        positions and orientations together. The limits are state_lower, state_upper, control_lower
        and control_upper, and the plan to start from is states and controls.

        A value is the same for all, or has an axis for the batch before its own, or one for the
        batch and one for the knots. Any axis may have the length 1. If one is refused, none is set.
        """
        with self._lock:
            arranged = {
                name: self._transfers.arranged(name, given) for name, given in _in_order(values)
            }
            for name, given in arranged.items():
                self._transfers.write(name, given)
                self._note(name)

    def _write(self, name: str, values: Array) -> None:
        self._transfers.write(name, self._transfers.arranged(name, values))

    def _note(self, name: str) -> None:
        """Gives a term its first weights, if these are its targets."""
        term, _, part = name.partition("_")
        if part == "targets" and term not in self._weighted | _HAVE_DEFAULT_WEIGHTS:
            self._write(f"{term}_weights", 1.0)
        if part in ("targets", "weights"):
            self._weighted.add(term)

    def reset(self, items: Array = None) -> None:
        """Forgets the plans of all items, of those with these indices, or of those in a mask."""
        with self._lock:
            stream = self._transfers.stream()
            if items is not None:
                items = self._layout.indices(on_host(items, "MPC.reset"))
            self._controller.reset(stream, items)
            self._transfers.finish(stream)

    # ---- Control ----

    def step(
        self, state: Array, v: Array = None, /, *, info: bool = False, check: bool = False
    ) -> Any:
        """The control for a measured state, which for a robot may be given as q and v.

        Each plan is moved on by the period, and improved. An item that fails follows its last good
        plan. info=True also returns each item's status, and check=True raises LinAlgError if one
        has failed. With arrays on the GPU, the step is queued on their stream and can be captured.
        """
        with self._lock:
            control = self._transfers.step(state, v)
            status = self._transfers.read("status") if info or check else None
        if check:
            _call.raise_if_failed("MPC.step", on_host(status))
        return (control, status) if info else control

    def _spread(
        self, like: Array, state: Array, v: Array, values: dict[str, Array]
    ) -> dict[str, Array]:
        """A traced solve's inputs as whole flat arrays, of the same kind and place as `like`."""
        library = library_of(like)
        place = self._transfers.place_of(library, like)
        dtype = self._controller.field("state").dtype
        if not library.holds(dtype):
            raise TypeError("MPC: a float64 controller cannot be traced without jax_enable_x64")

        def converted(x: Array) -> Array:
            other, x = as_array(x)
            if other not in (library, NUMPY):
                raise TypeError("MPC.solve: traced arrays cannot be mixed with another library's")
            return library.convert(x, dtype, place)

        _, state = self._transfers.join_state(
            "solve", converted(state), v if v is None else converted(v)
        )
        arrays = {}
        with self._lock:
            for name, given in _in_order(values):
                is_known = self._layout.may_stay_on_device(name) or name in traced.GUESSES
                if library_of(given) is NUMPY or not is_known:
                    self._write(name, given)  # which refuses bad names and negative weights
                shape = self._controller.field(name).shape
                whole = self._layout.arrange(name, library.xp, converted(given), shape)
                arrays[name] = library.xp.broadcast_to(whole, shape).reshape(-1)
                self._note(name)
            self._transfers.adopt_kind(library, place)
        return arrays | {"state": state.reshape(-1)}

    def solve(
        self,
        state: Array,
        v: Array = None,
        /,
        *,
        tolerance: float = 0.0,
        max_iterations: int = 0,
        info: bool = False,
        check: bool = False,
        **values: Array,
    ) -> Any:
        """The optimal states and controls from a state, by SQP until each item has converged.

        It starts from the plans as they stand. The tolerance is relative to a plan's motion, and by
        default 1e-9 in float64 and 1e-4 in float32. An item that has not converged after
        max_iterations, by default 200, has the status ITERATION_LIMIT.

        Other keywords are first passed to `set`. In PyTorch and JAX the plan has first derivatives
        in those and in the state, in reverse mode. They are 0 for an item that failed, and NaN for
        one that has a warning, unless the loss leaves that item out.
        """
        limit = integer(max_iterations, 32)
        followed = [x for x in (state, v, *values.values()) if library_of(x).is_traced(x)]
        if followed:
            arrays = self._spread(followed[0], state, v, values)
            job = traced.Solve(self._controller, self._lock, tuple(arrays), tolerance, limit)
            flat = traced.bind(library_of(followed[0]), job, list(arrays.values()))
            results = tuple(map(self._transfers.shaped, traced.Solve.RESULTS, flat))
        else:
            with self._lock:
                packed = self._transfers.take_state("solve", state, v)
                self.set(**values)
                self._controller.solve(self._transfers.stream(), packed, tolerance, limit)
                results = self.states, self.controls, self.status
        if check:
            traced.check(results[-1])
        return results if info else results[:2]

    states = _result("states", "The planned states, (knots, states).")
    controls = _result("controls", "The planned controls, (knots - 1, controls).")
    gains = _result(
        "gains", "SQP's feedback: controls[k] - gains[k] (x - states[k]) is the control."
    )
    cost = _result("cost", "The cost of the plan.")
    defect = _result("defect", "The plan's greatest departure from the dynamics, over 1 + |x|.")
    violation = _result("violation", "The greatest excess of a state over a limit, over its range.")
    disturbance = _result("disturbance", "The estimate that is added to each knot's next state.")
    iterations = _result("iterations", "How many iterations the last step or solve took.")
    status = _result("status", "0, a warning below 0, or a failure above it.")
