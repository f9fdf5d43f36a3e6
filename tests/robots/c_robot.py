"""frit/robot.h through ctypes."""

import ctypes as c
import os
from pathlib import Path

import numpy as np
from library import UNWRITTEN, Array, Mirror, named, new_outputs, pack_options

FILE = 8  # FRIT_ERROR_FILE
TABLES = "tree", "joints", "inertias", "drives", "gravity"
REALS, INTEGERS, NAMES = c.POINTER(c.c_double), c.POINTER(c.c_int32), c.POINTER(c.c_char_p)

# The parameters of each call, between the robot and the outputs.
PARAMETERS = {
    "pose": "q frames",
    "jacobian": "q frames",
    "frame_motion": "q v a frames",
    "center_of_mass": "q inertias",
    "inverse_dynamics": "q v a forces inertias",
    "mass_matrix": "q inertias",
    "forward_dynamics": "q v tau forces inertias",
    "inverse_dynamics_derivatives": "q v a inertias",
    "forward_dynamics_derivatives": "q v tau inertias",
    "inertia_regressor": "q v a",
    "integrate": "q dq",
    "difference": "q end",
    "step": "q v tau forces inertias",
    "rollout": "q v tau inertias",
}
SEARCHES = {"inverse_kinematics": "targets frames weights q0"}  # random inputs have no answer


def fields(kind, names):
    return [(name, kind) for name in names.split()]


class Lock(c.Structure):
    _fields_ = (("name", c.c_char_p), ("value", c.c_double))


LISTS = {
    "locked": Lock,
    "joint_order": c.c_char_p,
    "rotor_inertia": c.c_double,
    "damping": c.c_double,
}


class Options(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("gravity", c.c_double * 3),
        *fields(c.c_bool, "floating_base no_mimic apply_damping"),
        *(f for n, t in LISTS.items() for f in [(f"{n}_count", c.c_int), (n, c.POINTER(t))]),
    )


class Model(c.Structure):
    _fields_ = (
        ("name", c.c_char_p),
        ("floating_base", c.c_bool),
        *fields(c.c_int, "nq nv joint_count mimic_count body_count frame_count"),
        *fields(NAMES, "joint_names body_names frame_names"),
        *fields(REALS, "lower upper velocity_limit effort_limit damping friction"),
        ("moves_mass", c.POINTER(c.c_bool)),
        ("tree_length", c.c_int),
        ("tree", INTEGERS),
        *fields(REALS, "joints inertias drives gravity"),
        ("frame_bodies", INTEGERS),
        ("frames", REALS),
    )


class Forces(c.Structure):
    _fields_ = (("frame_count", c.c_int), ("frames", INTEGERS), ("wrenches", c.POINTER(Array)))


def make_options(gravity=(0, 0, -9.81), locked=None, joint_order=(), **others):
    others["locked"] = [(name.encode(), value) for name, value in (locked or {}).items()]
    others["joint_order"] = [name.encode() for name in joint_order]
    for name, kind in LISTS.items():
        values = others.get(name, ())
        others |= {name: (kind * len(values))(*values), f"{name}_count": len(values)}
    return Options(c.sizeof(Options), gravity, **others)


class CRobot:
    """A robot from a Path, or from the text or bytes of a URDF, with its model as attributes."""

    def __init__(self, device, source, **options):
        self.device, self.handle = device, c.c_void_p()
        rest = c.byref(make_options(**options)), c.byref(self.handle)
        if isinstance(source, Path):
            device.call("robot_from_urdf", os.fsencode(source), *rest)
        else:
            text = source.encode() if isinstance(source, str) else source
            device.call("robot_from_urdf_text", text, c.c_size_t(len(text)), *rest)

        device.library.frit_robot_model_of.restype = c.POINTER(Model)
        m = device.library.frit_robot_model_of(self.handle).contents
        self.nq, self.nv, self.floating_base = m.nq, m.nv, m.floating_base
        for kind in "joint", "body", "frame":
            names = getattr(m, f"{kind}_names")[: getattr(m, f"{kind}_count")]
            setattr(self, f"{kind}_names", [name.decode() for name in names])
        shapes = {
            **dict.fromkeys(["lower", "upper"], m.nq),
            **dict.fromkeys(["velocity_limit", "effort_limit", "damping", "friction"], m.nv),
            "moves_mass": m.nv,
            "tree": m.tree_length,
            "joints": (12, m.body_count),
            "inertias": (10, m.body_count),
            "drives": (2, m.nv),
            "gravity": 3,
            "frame_bodies": m.frame_count,
            "frames": (m.frame_count, 7),
        }
        for name, shape in shapes.items():
            pointer = getattr(m, name)
            setattr(self, name, np.array(pointer[: np.prod(shape)], pointer._type_).reshape(shape))
        self.inertias = self.inertias.T
        self.limits = np.c_[self.lower, self.upper]

    def __del__(self):
        if self.handle:
            self.device.library.frit_robot_destroy(self.handle)

    def row_inputs(self, name, frames=(), **arrays):
        """The inputs of the row for a computation: these arrays, and the robot's tables."""
        dtype = next(iter(arrays.values())).dtype
        given = {table: getattr(self, table).astype(dtype) for table in (*TABLES, "limits")}
        given["tree"] = self.tree
        if frames:
            chosen = [self.frame_names.index(frame) for frame in frames]
            given["frame_bodies"] = self.frame_bodies[chosen]
            given["frames"] = self.frames[chosen].astype(dtype)
        row = self.device.row(f"robot_{name}")
        return [(given | arrays).get(operand.name.decode()) for operand in named(row.inputs)]

    def queue(self, memory, stream, name, outputs, info, frames=(), options=(), **arrays):
        """frit_robot_NAME on arrays that `memory` mirrors."""
        row = self.device.row(f"robot_{name}")
        keys = [operand.name.decode() for operand in named(row.inputs)]
        described = memory.describe(row.inputs, [arrays.get(key) for key in keys])
        given = {key: [pointer] for key, pointer in zip(keys, described, strict=False)}
        given["frames"] = [
            len(frames),
            (c.c_int * len(frames))(*map(self.frame_names.index, frames)),
        ]
        if "forces" in arrays:
            given["forces"] = [c.byref(Forces(*given["frames"], *given["forces"]))]
        self.device.call(
            f"robot_{name}",
            *(self.device.context, stream, self.handle),
            *(argument for key in (PARAMETERS | SEARCHES)[name].split() for argument in given[key]),
            *memory.describe(row.outputs, outputs)[: len(outputs)],
            *(memory.address(info), pack_options(row, options)),
        )

    def run(self, name, frames=(), options=(), **arrays):
        """Returns all of a computation's outputs, then the info."""
        row = self.device.row(f"robot_{name}")
        outputs = new_outputs(row, self.row_inputs(name, frames, **arrays), True)
        info = np.full(outputs[0].shape[: -len(row.outputs[0].sizes)], UNWRITTEN, np.int32)
        with Mirror(self.device, [*arrays.values(), *outputs, info]) as memory:
            self.queue(memory, None, name, outputs, info, frames, options, **arrays)
            self.device.wait()
            memory.download()
        return (*outputs, info)

    def pose(self, q, frame):
        poses, info = self.run("pose", [frame], q=np.array(q, float))
        assert not info.any()
        return poses[..., 0, :]
