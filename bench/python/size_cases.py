"""The dense operations that sizes.py times, each with inputs and its counterpart in NumPy or SciPy.

Where NumPy has no such function, the counterpart is LAPACK's through SciPy, an item at a time and
without checks, or else the formula that a NumPy user would write.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import frit
import numpy as np
import scipy.linalg

Function = Callable[..., Any]


class Operands:
    """A batch of random row-major operands of order n, each made when it is first named."""

    def __init__(self, batch: int, n: int, dtype: str):
        self.batch, self.n, self.dtype = batch, n, dtype
        self.rng = np.random.default_rng(n)

    def random(self, *shape: int) -> Any:
        return self.rng.standard_normal((self.batch, *shape)).astype(self.dtype)

    def identity(self) -> Any:
        return np.eye(self.n, dtype=self.dtype)

    @functools.cached_property
    def G(self) -> Any:
        return self.random(self.n, self.n)

    @functools.cached_property
    def B(self) -> Any:
        return self.random(self.n, self.n)

    @functools.cached_property
    def S(self) -> Any:
        """Symmetric and indefinite, with eigenvalues between about -1 and 1."""
        return (self.G + self.G.mT) / (8 * self.n) ** 0.5

    @functools.cached_property
    def P(self) -> Any:
        """Positive definite."""
        return self.S + 3 * self.identity()

    @functools.cached_property
    def L(self) -> Any:
        return frit.cholesky(self.P)

    @functools.cached_property
    def b(self) -> Any:
        return self.random(self.n, 1)

    @functools.cached_property
    def x(self) -> Any:
        return self.random(self.n)

    @functools.cached_property
    def T(self) -> Any:
        return self.random(4, self.n, self.n)

    def half(self) -> Any:
        return self.random(self.n, (self.n + 1) // 2)


class GpuOperands(Operands):
    """The same as PyTorch's tensors. A host would take longer to draw them than a GPU to solve."""

    def __init__(self, batch: int, n: int, dtype: str, device: str):
        import torch

        super().__init__(batch, n, dtype)
        self.like = torch.empty(0, dtype=getattr(torch, dtype), device=device)
        self.generator = torch.Generator(device).manual_seed(n)

    def random(self, *shape: int) -> Any:
        return self.like.new_empty((self.batch, *shape)).normal_(generator=self.generator)

    def identity(self) -> Any:
        return self.like.new_ones(self.n).diag()


class Case(NamedTuple):
    inputs: Callable[[Operands], tuple[Any, ...]]
    peer: Function
    power: int = 3  # of n, by which the arithmetic grows
    operation: str = ""  # frit's, if that is not the name of the case
    options: dict[str, Any] = {}
    peer_inputs: Callable[[Operands], tuple[Any, ...]] | None = None  # if they differ
    sizes: str = "n={n}"  # as a workload of the command `frit` gives them


def lapack(name: str, **options: Any) -> Function:
    """Loops over the batch. A symmetric or triangular first input is passed as it lies."""

    def call(A: Any, *others: Any) -> Any:
        routine = getattr(scipy.linalg.lapack, "sd"[A.itemsize // 8] + name)
        matrices = A.mT if name.startswith(("po", "sy", "tr")) else A
        return [routine(*item, **options) for item in zip(matrices, *others, strict=True)]

    return call


def sytrf(S: Any) -> Any:
    return lapack("sytrf", lwork=64 * S.shape[-1])(S)


def stacked(factors: Any, transpose: bool = False) -> tuple[Any, Any]:
    """LAPACK's factors, lying so that they reach it again without a copy, and its pivots."""
    matrices = np.array([f[0].T for f in factors])
    return matrices if transpose else matrices.mT, np.array([f[1] for f in factors])


def of_eigenvalues(f: Function) -> Function:
    def call(A: Any) -> Any:
        w, V = np.linalg.eigh(A)
        return V * f(w)[..., None, :] @ V.mT

    return call


def lstsq(A: Any, b: Any) -> Any:
    return [np.linalg.lstsq(*item) for item in zip(A, b, strict=True)]


def tensor_contract(S: Any, v: Any) -> Any:
    return np.vecmat(v, S.reshape(*v.shape, -1))


def tensor_bilinear(u: Any, S: Any, v: Any) -> Any:
    return np.matvec(np.matvec(S, v[:, None]), u)


def kalman_update(x: Any, P: Any, H: Any, R: Any, innovation: Any) -> Any:
    HP = H @ P
    gain = np.linalg.solve(HP @ H.mT + R, HP).mT
    return x + np.matvec(gain, innovation), P - gain @ HP


def riccati_gain(P: Any, A: Any, B: Any, R: Any) -> Any:
    BP = B.mT @ P
    return np.linalg.solve(R + BP @ B, BP @ A)


def gauss_newton_step(J: Any, r: Any, mu: Any) -> Any:
    H = J.mT @ J
    return np.linalg.solve(H + mu[:, None, None] * H * np.eye(H.shape[-1]), -J.mT @ r[..., None])


LOWER, RHO = {"triangle": "lower"}, {"rho": 0.5}
SQUARE = "n={n}:r=n"
trtrs = lapack("trtrs", trans=1)

CASES = {
    "axpy": Case(lambda o: (o.x, o.b[..., 0]), lambda x, y: 2 * x + y, 1, options={"alpha": 2}),
    "clip": Case(lambda o: (o.x, -abs(o.b[..., 0]), abs(o.b[..., 0])), np.clip, 1),
    "vecdot": Case(lambda o: (o.x, o.b[..., 0]), np.vecdot, 1),
    "matvec": Case(lambda o: (o.G, o.x), np.matvec, 2),
    "matvec_transposed": Case(lambda o: (o.G.mT, o.x), np.matvec, 2, "matvec"),
    "matmul": Case(lambda o: (o.G, o.B), np.matmul),
    "cholesky": Case(lambda o: (o.P,), np.linalg.cholesky),
    "solve_spd": Case(lambda o: (o.P, o.b), lapack("posv")),
    "solve_spd_n": Case(lambda o: (o.P, o.B), lapack("posv"), operation="solve_spd", sizes=SQUARE),
    "cho_solve": Case(lambda o: (o.L, o.b), lapack("potrs"), 2),
    "solve_triangular": Case(lambda o: (o.L, o.b), trtrs, 2, options=LOWER),
    "solve_triangular_n": Case(
        lambda o: (o.L, o.B), trtrs, 3, "solve_triangular", LOWER, sizes=SQUARE
    ),
    "inv_spd": Case(lambda o: (o.P,), np.linalg.inv),
    "logdet": Case(lambda o: (o.P,), np.linalg.slogdet),
    "cholesky_update": Case(
        lambda o: (o.L, o.b), lambda L, x: np.linalg.cholesky(L @ L.mT + x @ x.mT), 2
    ),
    "cholesky_regularized": Case(lambda o: (o.P,), np.linalg.cholesky, options=RHO),
    "solve_spd_regularized": Case(lambda o: (o.P, o.b), lapack("posv"), options=RHO),
    "lu": Case(lambda o: (o.G,), lapack("getrf")),
    "solve": Case(lambda o: (o.G, o.b), np.linalg.solve),
    "lu_solve": Case(
        lambda o: (*frit.lu(o.G), o.b),
        lapack("getrs"),
        power=2,
        peer_inputs=lambda o: (*stacked(lapack("getrf")(o.G)), o.b),
    ),
    "inv": Case(lambda o: (o.G,), np.linalg.inv),
    "slogdet": Case(lambda o: (o.G,), np.linalg.slogdet),
    "solve_symmetric": Case(lambda o: (o.S, o.b), np.linalg.solve),
    "ldl": Case(lambda o: (o.S,), sytrf),
    "ldl_solve": Case(
        lambda o: (*frit.ldl(o.S), o.b),
        lapack("sytrs"),
        power=2,
        peer_inputs=lambda o: (*stacked(sytrf(o.S), transpose=True), o.b),
    ),
    "inertia": Case(lambda o: (o.S,), sytrf),
    "qr": Case(lambda o: (o.G,), np.linalg.qr),
    "qr_raw": Case(lambda o: (o.G,), functools.partial(np.linalg.qr, mode="raw")),
    "lstsq": Case(lambda o: (o.half(), o.b), lstsq, sizes="m={n}:n={half}"),
    "eigh": Case(lambda o: (o.S,), np.linalg.eigh),
    "svd": Case(lambda o: (o.G,), np.linalg.svd),
    "eig_clamp": Case(lambda o: (o.S,), of_eigenvalues(lambda w: np.maximum(w, 0))),
    "sqrtm_symmetric": Case(lambda o: (o.P,), of_eigenvalues(np.sqrt)),
    "congruence": Case(lambda o: (o.B, o.S), lambda X, S: X.mT @ S @ X),
    "bilinear": Case(lambda o: (o.B, o.G, o.S), lambda X, A, Y: X.mT @ A @ Y),
    "tensor_contract": Case(lambda o: (o.T, o.random(4)), tensor_contract, 2),
    "tensor_bilinear": Case(lambda o: (o.x, o.T, o.x), tensor_bilinear, 2),
    "riccati_gain": Case(lambda o: (o.P, o.G, o.S, o.P), riccati_gain),
    "kalman_update": Case(lambda o: (o.x, o.P, o.S, o.P, o.x), kalman_update),
    "gauss_newton_step": Case(lambda o: (o.G, o.x, 1 + 0 * o.x[:, 0]), gauss_newton_step),
}
