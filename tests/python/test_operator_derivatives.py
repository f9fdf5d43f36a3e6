"""The derivatives of frit.op's apply, solve and slogdet, against those of the dense matrix."""

import functools
import runpy
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.linalg as sl
from frameworks import open_framework
from frit import op
from numpy.testing import assert_allclose
from operator_cases import DENSE, NAMES, dense_results, exact_change, expressions


def constructors(F):
    """frit.op's, on the framework's device."""
    names = vars(DENSE)
    return SimpleNamespace(**{k: functools.partial(getattr(op, k), device=F.device) for k in names})


def results_of(F, make):
    def results(inputs):
        x, *arrays = inputs
        A = make(constructors(F), *arrays)
        parts = A @ x, x[:, 0] @ A, A.solve(x), A.slogdet()[1]
        return F.xp.concatenate([part.reshape(-1) for part in parts])

    return results


def problem(rng, name):
    make, arrays = expressions(rng)[name]
    inputs = [rng.standard_normal((len(make(DENSE, *arrays)), 2)), *arrays]
    directions = [np.array(rng.standard_normal(x.shape)) for x in inputs]
    return make, inputs, directions, functools.partial(dense_results, make)


def check_gradients(F, rng, name, transform):
    make, inputs, directions, dense = problem(rng, name)
    weights = rng.standard_normal(len(dense(*inputs)))
    results = results_of(F, make)
    found = transform(F.grad(lambda x: results(x) @ F.put(weights)))(tuple(map(F.put, inputs)))
    for k, gradient in enumerate(found):
        alone = [d * (i == k) for i, d in enumerate(directions)]
        expected = exact_change(dense, inputs, alone) @ weights
        assert_allclose(np.sum(F.get(gradient) * directions[k]), expected, rtol=1e-9, atol=1e-10)


@pytest.mark.parametrize("name", NAMES)
def test_reverse_mode(autodiff, rng, name):
    check_gradients(autodiff, rng, name, autodiff.jit)


@pytest.mark.parametrize("name", NAMES)
def test_forward_mode(autodiff, rng, name):
    F = autodiff
    make, inputs, directions, dense = problem(rng, name)
    change = F.jit(functools.partial(F.jvp, results_of(F, make)))
    found = change(tuple(map(F.put, inputs)), tuple(map(F.put, directions)))
    assert_allclose(F.get(found), exact_change(dense, inputs, directions), rtol=1e-9, atol=1e-10)


@pytest.mark.parametrize("name", ["tiny diagonal plus low rank", "constant kronecker with noise"])
def test_jax_without_jit(with_jax, rng, name):
    check_gradients(with_jax, rng, name, lambda f: f)


@pytest.mark.parametrize("name", ["blocks plus two low ranks", "kronecker with noise"])
def test_autograd_to_the_second_order(with_torch, rng, name):
    torch, (make, inputs, *_) = with_torch.xp, problem(rng, name)
    inputs = [with_torch.put(x).requires_grad_() for x in inputs]

    def products(x, *arrays):
        A = make(constructors(with_torch), *arrays)
        return A @ x, A.rmatvec(x), A.solve(x[:, 0])

    def logarithm(*arrays):
        return make(constructors(with_torch), *arrays).slogdet()[1]

    assert torch.autograd.gradcheck(products, inputs, check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradcheck(logarithm, inputs[1:], check_forward_ad=True, fast_mode=True)
    assert torch.autograd.gradgradcheck(products, inputs, check_fwd_over_rev=True, fast_mode=True)


def test_second_derivatives(autodiff, rng):
    F, (d, v, b) = autodiff, 1 + rng.random((3, 5))

    def energy(d):
        return op.diagonal(d).solve(F.put(b)).sum()

    def logarithm(d):
        return op.diagonal(d).slogdet()[1]

    def orders(f):
        def slope(d):
            return F.jvp(f, d, F.put(v))

        yield lambda d: F.jvp(F.grad(f), d, F.put(v)) @ F.put(v)
        yield lambda d: F.grad(lambda d: F.grad(f)(d) @ F.put(v))(d) @ F.put(v)
        yield lambda d: F.grad(slope)(d) @ F.put(v)
        yield lambda d: F.jvp(slope, d, F.put(v))

    for second in orders(energy):
        assert_allclose(F.get(second(F.put(d))), np.sum(2 * b * v**2 / d**3))
    for second in orders(logarithm):
        with pytest.raises(NotImplementedError, match="first derivative only"):
            second(F.put(d))


def test_vmap(autodiff, rng):
    F, U, d, b = autodiff, rng.random((6, 2)), 1 + rng.random((3, 6)), rng.random((3, 6))
    inverses = np.linalg.inv(d[:, None] * np.eye(6) + U @ U.T)

    def make(d):
        return op.diagonal(d) + op.low_rank(U, U, device=F.device)

    def each(f, *arrays):
        return F.get(F.jit(F.vmap(f))(*map(F.put, arrays)))

    assert_allclose(each(make(F.put(d[0])).solve, b), b @ inverses[0])
    assert_allclose(each(lambda d, b: make(d).solve(b), d, b), np.matvec(inverses, b))
    assert_allclose(each(F.grad(lambda d: make(d).slogdet()[1]), d), inverses.diagonal(0, 1, 2))


def test_a_constant_operator_of_any_kind_carries_the_right_hand_side(autodiff, rng):
    F, blocks, w = autodiff, rng.random((3, 4, 2, 2)), rng.random(8)
    A = op.banded([blocks[0, 1:], blocks[1] + 4 * np.eye(2), blocks[2, 1:]], device=F.device)
    M = A.materialize()
    gradient = F.jit(F.grad(lambda x: (A @ x + A.solve(x)) @ F.put(w)))(F.put(w))
    assert_allclose(F.get(gradient), w @ (M + np.linalg.inv(M)))


def test_oblong_operators_in_f32(autodiff, rng):
    F, shapes = autodiff, [(5,), (9,), (5, 2), (9, 2), (5, 9), (9,)]
    inputs = [rng.standard_normal(shape).astype(np.float32) for shape in shapes]

    def loss(m, c, r, U, V, M, x):
        return (((m.toeplitz(c, r) + m.low_rank(U, V) - m.dense(M.T).T) @ x) ** 2).sum()

    found = F.jit(F.grad(lambda inputs: loss(op, *inputs)))(tuple(map(F.put, inputs)))
    found, inputs = [F.get(g) for g in found], [x.astype(float) for x in inputs]
    assert {g.dtype for g in found} == {np.dtype(np.float32)}
    expected = exact_change(functools.partial(loss, DENSE), inputs, found)
    assert_allclose(sum(np.sum(g**2) for g in found), expected, rtol=1e-5)


def test_large_determinants_keep_their_structure(autodiff, rng):
    """The dense matrices would take 80 GB or more."""
    F, n = autodiff, 100_000
    d, U = 0.5 + rng.random(n), rng.standard_normal((n, 4))
    d[7] = 1e-14

    def of_bdlr(d):
        return (op.diagonal(d) + op.low_rank(F.put(U), F.put(U))).slogdet()[1]

    found = F.get(F.jit(F.grad(of_bdlr))(F.put(d)))
    A = op.diagonal(d) + op.low_rank(U, U)
    for i in (0, 7, n - 1):
        assert_allclose(found[i], A.solve(np.eye(1, n, i)[0])[i], rtol=1e-8)

    K = np.exp(-abs(np.subtract.outer(*2 * [np.linspace(0, 9, 320)])))

    def of_grid(noise):
        return (op.kronecker(F.put(K), F.put(K)) + noise * op.identity(len(K) ** 2)).slogdet()[1]

    values = np.outer(*2 * [np.linalg.eigvalsh(K)])
    assert_allclose(F.get(F.jit(F.grad(of_grid))(F.put(0.01))), np.sum(1 / (values + 0.01)))


def test_the_determinants_gradient_in_f32_where_low_rank_outweighs_the_noise(autodiff, rng):
    F, n, noise = autodiff, 20_000, 1e-4
    U = rng.standard_normal((n, 5)).astype(np.float32)

    def logarithm(U):
        return (op.low_rank(U, U) + noise * op.identity(n, np.float32)).slogdet()[1]

    found, U = F.get(F.jit(F.grad(logarithm))(F.put(U))), U.astype(float)
    expected = 2 * U @ np.linalg.inv(noise * np.eye(5) + U.T @ U)
    assert sl.norm(found - expected) < 1e-5 * sl.norm(expected)


def test_the_determinant_of_an_ill_conditioned_toeplitz_kernel(autodiff):
    F, squares, noise = autodiff, np.arange(400.0) ** 2, 0.003**2

    def logarithm(p):
        T = op.toeplitz(F.xp.exp(-F.put(squares) * p[0]))
        return (T + p[1] * op.identity(400)).slogdet()[1]

    column = np.exp(-squares / 200)
    inverse = np.linalg.inv(sl.toeplitz(column) + noise * np.eye(400))
    expected = [np.sum(inverse * sl.toeplitz(-squares * column)), np.trace(inverse)]
    assert_allclose(F.get(F.jit(F.grad(logarithm))(F.put([1 / 200, noise]))), expected, rtol=1e-6)


WITHOUT_DERIVATIVES = {
    "banded": lambda M: op.banded([M[None]]),
    "hodlr": lambda M: op.hodlr([M], np.zeros((0, 4, 1)), np.zeros((0, 4, 1))),
    "compress_hodlr": lambda M: op.compress_hodlr(M, 1e-3),
    "find_blocks": op.find_blocks,
    "choose": lambda M: op.choose(M)[0],
    "tree": lambda M: op.Tree(M).within(0.1)[0],
    "a list": lambda M: op.diagonal([M[0, 0], M[1, 1]]),
    "inverse": lambda M: op.dense(M).inverse(),
    "product": lambda M: op.identity(4, device=op.dense(M).device) @ op.dense(M),
    "astype": lambda M: op.dense(M).astype(np.float32),
    "mosaic": lambda M: op.mosaic((4, 4), [(0, 0, op.dense(M))]),
    "recompress": lambda M: op.low_rank(M, M).recompress(),
    "randomized": lambda M: op.dense(M).randomized(2),
    "materialize": lambda M: op.dense(op.dense(M).materialize()),
}


@pytest.mark.parametrize("name", WITHOUT_DERIVATIVES)
def test_all_else_refuses(autodiff, name):
    F, M = autodiff, autodiff.put(np.eye(4))

    def loss(M):
        return WITHOUT_DERIVATIVES[name](M).slogdet()[1] + M.sum()

    for differentiate in (F.grad(loss), lambda M: F.jvp(loss, M, M)):
        with pytest.raises(TypeError, match="traced"):
            differentiate(M)


def test_failures_are_visible(autodiff):
    F = autodiff
    with pytest.raises(Exception, match="singular"):
        F.get(F.jit(F.grad(lambda d: op.diagonal(d).solve(d).sum()))(F.put([1.0, 0.0])))
    with pytest.raises(ValueError, match="cannot add"):
        F.grad(lambda d: op.diagonal(d) + op.identity(3))(F.put([1.0, 2.0]))


def test_an_operator_is_a_copy_of_its_tensors(with_torch):
    torch, put = with_torch.xp, with_torch.put
    w, s, b = (put(x).requires_grad_() for x in ([2.0, 4.0], 1.0, [1.0, 1.0]))
    A = s * op.diagonal(w)
    with torch.no_grad():
        w += 10
        s += 10
    x, solution = A.solve(b, report=True)
    (x.sum() + A.slogdet()[1]).backward()
    assert solution.converged and x.tolist() == [0.5, 0.25] and A.kind == "block_diagonal"
    assert w.grad.tolist() == [1 / 2 - 1 / 4, 1 / 4 - 1 / 16] and s.grad.item() == 1.25
    assert (A @ np.ones(2)).requires_grad and not (A.detach() @ b.detach()).requires_grad
    with torch.no_grad():
        assert_allclose(A.inverse() @ np.ones(2), [0.5, 0.25])


def test_a_traced_graph_is_refused(with_torch):
    from torch.fx.experimental.proxy_tensor import make_fx

    x = with_torch.put([1.0, 2.0])
    A = op.diagonal(x)
    with pytest.raises(TypeError, match="graph"):
        make_fx(lambda x: A @ x)(x)


def test_what_a_tensor_holds_beside_its_memory(with_torch):
    torch, put = with_torch.xp, with_torch.put
    w, ones = put([2.0, 4.0]), put([1.0, 1.0])
    negated = torch._neg_view(w)
    assert (
        (op.diagonal(negated) @ ones).tolist() == (op.diagonal(ones) @ negated).tolist() == [-2, -4]
    )
    assert op.diagonal(w).solve(negated).tolist() == [-1, -1]
    assert (op.diagonal(w.bfloat16()) @ ones).tolist() == [2, 4]
    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(w, ones)
        for y in (op.diagonal(dual) @ w, op.diagonal(w) @ dual):
            assert torch.autograd.forward_ad.unpack_dual(y).tangent.tolist() == [2, 4]
    with pytest.warns(UserWarning, match="prototype"), pytest.raises(TypeError, match="plain"):
        op.diagonal(torch.masked.masked_tensor(w, w > 3))


@pytest.mark.parametrize("name", [name for name in NAMES if "another kind" not in name])
def test_arrays_stay_where_they_lie(framework, rng, name, monkeypatch):
    F = framework
    make, (x, *arrays), *_ = problem(rng, name)
    M, given = make(DENSE, *arrays), [F.put(a) if a.ndim else float(a) for a in arrays]
    if F.device == "cuda":
        monkeypatch.setattr(type(op._arrays.library_of(F.put(x))), "to_numpy", None)
    A = make(constructors(F), *given)
    y, z = A @ F.put(x), A.solve(F.put(x[:, 0]))
    assert type(y) is type(z) is type(F.put(x))
    assert_allclose(F.get(y), M @ x, atol=1e-12)
    assert_allclose(F.get(z), np.linalg.solve(M, x[:, 0]), atol=1e-11)
    assert op.dense(F.put(M)).device == {"cpu": "cpu", "cuda": "cuda:0"}[F.device]


def test_masked_elements_are_refused():
    masked, A = np.ma.array([1.0, 2.0], mask=[False, True]), op.identity(2)
    for use in (op.diagonal, A.solve, A.matvec, A.__rmatmul__, lambda x: op.dense([x, x])):
        with pytest.raises(TypeError, match="masked"):
            use(masked)
    assert (A @ np.ma.array([1.0, 2.0])).tolist() == [1, 2]


@pytest.mark.gpu
def test_constructors_follow_the_current_stream():
    torch = open_framework("torch-cuda").xp
    with torch.cuda.stream(torch.cuda.Stream()):
        d = torch.zeros(1000, device="cuda")
        torch.cuda._sleep(10**8)
        A = op.diagonal(d.add_(2)) + op.identity(1000, np.float32)
        assert (A @ d).tolist() == [6] * 1000


def test_the_gaussian_process_example(with_torch, source_dir, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["gaussian_process.py", with_torch.device, "48", "0.003"])
    try:
        found = runpy.run_path(str(source_dir / "examples/python/gaussian_process.py"))
    finally:
        with_torch.xp.set_default_dtype(with_torch.xp.float32)
    assert found["found"][2].item() == pytest.approx(0.003, rel=0.05)
    assert found["difference"] < 1e-3 and found["error"] < 0.001


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["torch", "jax"])
@pytest.mark.parametrize(("arrays_on", "operator_on"), [("cpu", "cuda"), ("cuda", "cpu")])
def test_an_operator_that_is_not_where_its_arrays_are(name, arrays_on, operator_on):
    F, d = open_framework(f"{name}-{arrays_on}"), np.array([2.0, 4.0])

    def loss(d):
        A = op.diagonal(d, device=operator_on) + op.identity(2)
        return A.solve(d).sum() + A.slogdet()[1]

    for gradient in (F.grad(loss), F.jit(F.grad(loss))):
        assert_allclose(F.get(gradient(F.put(d))), 1 / (d + 1) ** 2 + 1 / (d + 1))
