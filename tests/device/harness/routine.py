"""Snippets of C that tests call like functions."""

import inspect
from collections import defaultdict
from typing import Any

import numpy as np

from . import cpu, gpu
from .call import C_TYPES, Call
from .teams import Team

# The routines of each test module that have yet to be compiled, by the flags they need.
_uncompiled: dict[tuple[str, str], list["Routine"]] = defaultdict(list)


class Routine:
    """The body of `int f(frit_team t, ...)`, in the C that is also C++.

    The keywords list the names of its operands, by kind:

        views      `view`, from an array of up to two axes with any strides
        stacks     `stack`, from an array with one axis more
        pointers   `real *`, from a contiguous array
        integers   `int *`, from a contiguous array of int32
        scalars    `real`
        counts     `int`

    `real` is float or double, as the arrays are, or as a call's `dtype=` says. Arrays may overlap,
    and None is a null pointer. The prelude is C that goes before the function; those of a module
    share one file, each text once. flags go to gcc, and gpu_flags to NVRTC. With ends_on_barrier,
    the emulator checks that nothing is written once any lane has returned.
    """

    def __init__(
        self,
        body: str,
        *,
        prelude: str = "",
        flags: str = "",
        gpu_flags: str = "",
        ends_on_barrier: bool = False,
        **operands: str,
    ) -> None:
        if unknown := operands.keys() - C_TYPES.keys():
            raise TypeError(f"operands are {list(C_TYPES)}, not {unknown}")
        self.body, self.prelude = body, prelude
        self.flags, self.gpu_flags = flags.split(), gpu_flags.split()
        self.ends_on_barrier = ends_on_barrier
        self.kinds = {name: kind for kind, names in operands.items() for name in names.split()}
        self._module = (next(f.filename for f in inspect.stack(0) if f.filename != __file__), flags)
        self._program: cpu.Program | None = None
        _uncompiled[self._module].append(self)

    def __call__(self, team: Team, /, **operands: Any) -> int:
        """Runs one problem, changing the arrays in place. Returns the info, which all lanes got."""
        return int(self._run(team, Call(self.kinds, operands, mapped=False))[0])

    def map(self, team: Team, /, **operands: Any) -> np.ndarray:
        """Runs a problem for each index of the arrays' first axis. Returns their infos."""
        return self._run(team, Call(self.kinds, operands, mapped=True))

    def definition(self, name: str) -> str:
        formal = "".join(f", {C_TYPES[kind][0]} {operand}" for operand, kind in self.kinds.items())
        return f"FRIT_FN int {name}(frit_team t{formal})\n{{\n{self.body}\n}}\n"

    def invocation(self, name: str, pointer: str) -> str:
        """A call of the function on the operands `o`. pointer is a format for the i-th address."""
        actual = "".join(
            f", {C_TYPES[kind][1]}({pointer.format(i=i)}, o[{i}], fixed)"
            for i, kind in enumerate(self.kinds.values())
        )
        return f"{name}(t{actual})"

    def _run(self, team: Team, call: Call) -> np.ndarray:
        if team.target == "gpu":
            return gpu.run(self, team, call)
        if self._program is None:
            program = cpu.Program(_uncompiled.pop(self._module))
            for routine in program.routines:
                routine._program = program
        assert self._program
        return self._program.run(self, team, call)


class Choice(Routine):
    """Named statements on the same operands, which share a kernel and so cost one compilation.

    A call names one by `case=`. Unless the statement returns, the info is 0.
    """

    def __init__(self, cases: dict[str, str], *, counts: str = "", **keywords: Any) -> None:
        self.cases = list(cases)
        branches = [f"if (choice == {k}) {{ {text}; }}" for k, text in enumerate(cases.values())]
        super().__init__("\n".join([*branches, "return 0;"]), counts=f"{counts} choice", **keywords)

    def __call__(self, team: Team, /, **operands: Any) -> int:
        choice = self.cases.index(operands.pop("case"))
        return super().__call__(team, choice=choice, **operands)
