"""What nothing refers to is freed, and what may still run is not."""

import gc
import itertools
import weakref
from pathlib import Path

import frit
import numpy as np
import pytest
from frit._define.registry import KEPT_UNUSED
from frit._table import TABLE
from mpc_cases import SLIDER
from numpy.testing import assert_allclose

SCALE = """
FRIT_FN int times(frit_team t, const frit_item *item)
{
    frit_view x = frit_input(item, 0), y = frit_output(item, 0);
    FRIT_FOR (t, i, x.rows) FRIT_AT(y, i, 0) = FACTOR * FRIT_AT(x, i, 0);
    frit_finish(t);
    return 0;
}
"""
numbers = itertools.count()


def new_scale(factor):
    """The name of its input makes it a new definition, which the C compiler need not see."""

    def derivative(x, y, dx):
        return factor * dx

    shapes = {"inputs": {f"x{next(numbers)}": "n"}, "outputs": {"y": "n"}}
    source = SCALE.replace("FACTOR", str(factor))
    function = frit.define("times", source, **shapes, derivative=derivative)
    derivative.function = function  # a cycle, as when a rule calls its function
    return function


def define_many_others():
    """Those of the second round free what the first has left unused, and take its places."""
    for _ in range(2):
        gc.collect()
        for _ in range(KEPT_UNUSED + 1):
            assert new_scale(3)([1.0]) == 3


def count_libraries():
    lines = Path("/proc/self/maps").read_text().splitlines()
    return len({line.split()[5] for line in lines if "frit-output" in line})


def test_endless_definitions_take_bounded_room_and_keep_their_own_kernels():
    rows, libraries = len(TABLE), count_libraries()
    for i in range(6 * KEPT_UNUSED):
        factor = 2 + (i % 5 < 2)
        assert new_scale(factor)([1.0]) == factor
        if i % KEPT_UNUSED == 0:
            gc.collect()
    most = 2 * KEPT_UNUSED + 2  # the recent ones, and those that await the next collection
    assert len(TABLE) <= rows + most
    assert KEPT_UNUSED <= count_libraries() <= libraries + most


def test_a_controller_keeps_its_model():
    outputs = {"following": "2", "A": "2,2", "B": "2,1"}
    model = frit.define("slider", SLIDER, inputs={"x": "2", "u": "1"}, outputs=outputs)
    mpc, model = frit.MPC(model, knots=4, device="cpu"), weakref.ref(model)
    mpc.set(state_targets=0, control_weights=1)
    define_many_others()
    assert mpc.step([1.0, 0], check=True)[0] < -0.01
    del mpc
    gc.collect()
    assert model() is None


def test_a_backward_pass_keeps_its_function_and_no_longer(with_torch):
    x, twice = with_torch.put([1.0, 2.0]).requires_grad_(), new_scale(2)
    loss, twice = twice(x).sum(), weakref.ref(twice)
    define_many_others()
    loss.backward()
    assert x.grad.tolist() == [2, 2]
    del loss
    define_many_others()
    assert twice() is None


def test_an_exported_program_keeps_its_function(with_torch):
    torch, x = with_torch.xp, with_torch.put([1.0, 2.0])

    class Twice(torch.nn.Module):
        def forward(self, x):
            return new_scale(2)(x)

    program = torch.export.export(Twice(), (x,), strict=False)
    define_many_others()
    assert program.module()(x).tolist() == [2, 4]


@pytest.mark.full
def test_an_exported_program_loads_where_its_function_was_never_traced(python, tmp_path):
    pytest.importorskip("torch")
    both = f"""
        import torch
        from test_lifetimes import define_many_others, new_scale
        twice, x, path = new_scale(2), torch.ones(2), {str(tmp_path / "twice.pt2")!r}
    """
    save = """
        class Twice(torch.nn.Module):
            def forward(self, x):
                return twice(x)
        torch.export.save(torch.export.export(Twice(), (x,)), path)
    """
    load = """
        twice(x)
        program = torch.export.load(path)
        del twice
        define_many_others()
        assert program.module()(x).tolist() == [2, 2]
    """
    python(both + save)
    python(both + load)


def test_a_compiled_jax_program_outlives_its_function(with_jax):
    jax, x, twice = pytest.importorskip("jax"), with_jax.put([1.0, 2.0]), new_scale(2)
    program, twice = jax.jit(twice).lower(x).compile(), weakref.ref(twice)
    jax.clear_caches()
    define_many_others()
    assert twice() is None
    assert program(x).tolist() == [2, 4]


@pytest.mark.gpu
def test_a_graph_outlives_its_function():
    torch, twice = pytest.importorskip("torch"), new_scale(2)
    x, graph = torch.ones(2, dtype=torch.float64, device="cuda"), torch.cuda.CUDAGraph()
    frit.prepare(twice, x)
    gc.collect()  # freeing an older graph would spoil the capture
    with torch.cuda.graph(graph):
        y, twice = twice(x), weakref.ref(twice)
    define_many_others()
    assert twice() is None
    x += 1
    graph.replay()
    assert_allclose(y.cpu(), np.full(2, 4))
