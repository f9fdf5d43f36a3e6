"""frit.define: a caller's C function as a function like frit's own."""

import logging
import re
import subprocess
from pathlib import Path

import frit
import numpy as np
import pytest
from differences import check_derivatives
from frit._define.workspace import as_size
from numpy.testing import assert_allclose, assert_array_equal

SCALE = """
FRIT_FN int scale(frit_team t, const frit_item *item)
{
    frit_view x = frit_input(item, 0), y = frit_output(item, 0);
    FRIT_FOR (t, i, x.rows) FRIT_AT(y, i, 0) = 2 * FRIT_AT(x, i, 0);
    frit_finish(t);
    return 0;
}
"""
VECTORS = {"inputs": {"x": "n"}, "outputs": {"y": "n"}}

# Solves (A + shift I) x = sin(b), and fails where that matrix is not definite.
SHIFTED = """
FRIT_FN int shifted(frit_team t, const frit_item *item)
{
    frit_view A = frit_input(item, 0), b = frit_input(item, 1), x = frit_output(item, 0);
    frit_view L = frit_mat_like(frit_work(item), A.rows, A.rows, A);
    FRIT_FOR (t, i, b.rows) FRIT_AT(x, i, 0) = sin(FRIT_AT(b, i, 0));
    frit_copy(t, A, L);
    frit_add_identity(t, frit_option_value(item, 0), L);
    return frit_posv(t, L, x);
}
"""


def cosine(x):
    return x.cos() if hasattr(x, "cos") else x.__array_namespace__().cos(x)


def shifted_derivative(A, b, x, dA, db, shift):
    """It solves for a tangent, which neither framework could transpose by itself."""
    identity = frit.expm_symmetric(0 * A)
    return frit.solve_spd(A + shift * identity, cosine(b) * db - frit.matvec(dA, x), vector=True)


def define_shifted(**more):
    inputs, options = {"A": "n,n", "b": "n"}, {"shift": 0.5}
    return frit.define(
        "shifted",
        SHIFTED,
        inputs=inputs,
        outputs={"x": "n"},
        workspace="n*n",
        options=options,
        **more,
    )


def systems(rng, dtype, count, n=3):
    G = rng.standard_normal((count, n, n))
    return (G @ G.mT).astype(dtype), rng.standard_normal((count, n)).astype(dtype)


def solution(A, b, shift=0.5):
    return np.linalg.solve(A + shift * np.eye(A.shape[-1]), np.sin(b)[..., None])[..., 0]


@pytest.fixture
def fallbacks(caplog):
    """Why functions have been left to the plain loop."""
    caplog.set_level(logging.INFO, "frit")
    return lambda: [record.getMessage() for record in caplog.records if record.name == "frit"]


def test_it_is_called_as_frits_own_are(framework, rng, fallbacks):
    shifted, (A, b) = define_shifted(), systems(rng, np.float64, 21)
    A[5] = -np.eye(3)
    expected = solution(A, b[0], 0.25)
    expected[5] = np.nan
    x, info = shifted(framework.put(A).swapaxes(1, 2), framework.put(b[0]), shift=0.25, info=True)
    assert_allclose(framework.get(x), expected)
    assert framework.get(info).tolist() == [int(i == 5) for i in range(21)]
    with pytest.raises(frit.LinAlgError, match="shifted: item 5 failed"):
        shifted(framework.put(A), framework.put(b), check=True)
    with pytest.raises(ValueError, match="shifted: expected"):
        shifted(framework.put(A), framework.put(b[:, :2]))
    assert fallbacks() == []


def test_in_place(rng):
    A, b = systems(rng, np.float64, 21)
    expected = solution(A, b)
    assert define_shifted()(A, b, out=b) is b
    assert_allclose(b, expected)


BRANCHES = """
static const float gains[] = {0.5f, -1, 3};

FRIT_FN int branches_f32(frit_team t, const frit_item_f32 *item)
{
    frit_view_f32 x = frit_input_f32(item, 0), y = frit_output_f32(item, 0);
    float first = FRIT_AT(x, 0, 0), halvings = 0, pair[2] = {first, 1}, square[1];
    if (isnan(first)) return FRIT_NOT_FINITE;
    for (float rest = fabsf(first); rest > 1; rest /= 2)
        halvings += 1;
    double fine = first + 1e-10;
    frit_gemm(t, first, frit_trans(FRIT_VEC(pair, 2)), FRIT_VEC(pair, 2), 0, FRIT_VEC(square, 1));
    FRIT_AT(y, 0, 0) = halvings;
    FRIT_AT(y, 1, 0) = first < 0 ? gains[(int)fminf(-first, 2)] : frit_angle_wrap(first);
    FRIT_AT(y, 2, 0) = (fine - first) * 1e10;
    FRIT_AT(y, 3, 0) = square[0];
    return 0;
}
"""


def test_lanes_that_part_ways_get_their_own_answers(rng, fallbacks):
    function = frit.define("branches", BRANCHES, **VECTORS, one_thread=True)
    x = np.float32(rng.uniform(-9, 9, (300, 4)))
    x[:100], x[7], x[40], x[150] = 5, np.nan, -1.5, np.nan
    y, info = function(x, info=True)
    alone = [function(item, info=True) for item in x]
    assert_array_equal(y, [item for item, _ in alone])
    assert_array_equal(info, np.where(np.isnan(x[:, 0]), frit.NOT_FINITE, 0))
    assert_allclose(y[0], [3, 5 - 2 * np.pi, 1, 130], rtol=1e-5)
    assert fallbacks() == []
    with pytest.raises(TypeError, match="branches is defined for float32, not for float64"):
        function(x.astype(float))


def one_liner(statement, **keywords):
    source = f"""FRIT_FN int f(frit_team t, const frit_item *item) {{
        frit_view x = frit_input(item, 0), y = frit_output(item, 0);
        {statement}
        return 0;
    }}"""
    return frit.define("f", source, **{**VECTORS, **keywords})


@pytest.mark.full
def test_a_hard_case_is_done_again_though_its_info_is_ignored(rng, fallbacks):
    function = one_liner(
        "frit_real *V = frit_work(item); frit_syev(t, x, y, frit_mat(V, 3, 3), V + 9);",
        inputs={"A": "3,3"},
        outputs={"w": "3"},
        workspace="9 + FRIT_SYEV_WORK(3)",
    )
    A = systems(rng, np.float64, 40)[0] + np.eye(3)
    A[::3] *= np.outer([1e-9, 1, 1e9], [1e-9, 1, 1e9])
    assert_allclose(function(A), [frit.eigh(item)[0] for item in A], rtol=1e-12)
    assert fallbacks() == []


@pytest.mark.full
@pytest.mark.parametrize("pivots", ["int pivots[4];", "FRIT_SHARED(t, int, pivots, 4, 256);"])
def test_each_lane_has_its_own_pivots(rng, fallbacks, pivots):
    statement = f"{pivots} frit_copy(t, x, y); if (frit_inv(t, y, pivots)) return 1;"
    function = one_liner(statement, inputs={"A": "4,4"}, outputs={"B": "4,4"}, one_thread=True)
    A = rng.standard_normal((40, 4, 4))
    assert_allclose(function(A), np.linalg.inv(A), atol=1e-10)
    assert fallbacks() == []


@pytest.mark.parametrize(
    "statement, expected",
    [
        ("FRIT_AT(y, 0, 0) = sizeof(frit_real);", lambda x: 4 + 0 * x),
        ("FRIT_AT(y, 0, 0) = *(const int *)x.data >> 23;", lambda x: x.view("i4") >> 23),
        ("int k = FRIT_AT(x, 0, 0); FRIT_AT(y, 0, 0) = k;", np.trunc),
        pytest.param(
            """frit_real sums[9000] = {0};
            for (int i = 1; i < 9000; i++) sums[i] = fmax(sums[i / 2], FRIT_AT(x, 0, 0));
            FRIT_AT(y, 0, 0) = sums[8999];""",
            lambda x: np.maximum(x, 0),
            marks=pytest.mark.full,
        ),
    ],
    ids=["sizeof", "bits", "conversion", "stack"],
)
def test_what_has_no_vector_form_runs_a_problem_at_a_time(rng, fallbacks, statement, expected):
    x = np.float32(rng.uniform(-9, 9, (50, 1)))
    assert_array_equal(one_liner(statement)(x), expected(x))
    assert "one problem at a time" in fallbacks()[0]


def test_options_and_operands_of_every_kind():
    function = one_liner(
        """frit_fill(t, frit_option_integer(item, 1) + 10 * frit_option_integer(item, 2), y);
        FRIT_AT(y, 0, 0) = x.data ? FRIT_AT(x, 0, 0) : frit_option_value(item, 3);
        frit_output_integers(item, 1)[0] = frit_input_integers(item, 2)[1] + y.rows;""",
        inputs={
            "x": frit.Operand("", optional=True),
            "z": "",
            "k": frit.Operand("2", integer=True),
        },
        outputs={"y": "K + 1", "count": frit.Operand("", optional=True, integer=True)},
        options={"K": 1, "flag": False, "word": ["zero", "one"], "lambda": np.inf},
        one_thread=True,
    )
    assert function(None, 0, [0, 0]).tolist() == [np.inf, 0]
    y, count = function(7, 0, [0, 5], K=2, flag=True, word="one", return_count=True)
    assert (y.tolist(), count) == ([7, 11, 11], 8)
    with pytest.raises(ValueError, match="word must be one of"):
        function(7, 0, [0, 5], word="two")


def test_definitions_of_one_name_stay_apart(framework):
    twice, thrice = (frit.define("scale", SCALE.replace("2", k), **VECTORS) for k in "23")
    x = framework.put([1.0, 2.0])
    for wrap in (lambda f: f), getattr(framework, "jit", lambda f: f):
        assert [framework.get(wrap(f)(x)).tolist() for f in (twice, thrice)] == [[2, 4], [3, 6]]
    assert frit.define("scale", SCALE, **VECTORS) is twice


@pytest.mark.full
def test_a_global_can_be_pickled(python):
    program = f"""import frit, pickle
scale = frit.define("scale", {SCALE!r}, **{VECTORS})
print(pickle.loads(pickle.dumps(scale))([1, 2]))"""
    assert python(program) == "[2. 4.]\n"


# ---- Mistakes ----


def test_a_compile_error_shows_the_callers_line():
    with pytest.raises(RuntimeError, match=r"(?s)scale\.c:6:.*frit_finish\(team\);"):
        frit.define("scale", SCALE.replace("finish(t)", "finish(team)"), **VECTORS)


@pytest.mark.parametrize("line", ['#include "mine.h"', " # include <mine.h>", "#include MINE"])
def test_a_file_whose_edits_would_go_unseen_is_refused(line):
    with pytest.raises(ValueError, match="put its text in the source"):
        frit.define("scale", line + SCALE, **VECTORS)


def test_frits_headers_and_cs_may_be_included():
    lines = '#include "frit/device.h"\n#include <math.h>\n/*\n#include "mine.h" */'
    assert frit.define("scale", lines + SCALE, **VECTORS)([1.0]) == 2


def test_a_missing_compiler_is_named(monkeypatch, framework):
    monkeypatch.setenv("CC", "no-such-compiler")
    scale = frit.define("scale", f"{SCALE}// {framework.name} {framework.device}", **VECTORS)
    if framework.device == "cuda":
        assert framework.get(scale(framework.put([1.0]))) == 2
    with pytest.raises(RuntimeError, match="needs a C compiler.*'no-such-compiler' was not found"):
        scale(np.ones(1) if framework.device == "cuda" else framework.put([1.0]))[0].item()


@pytest.mark.parametrize(
    "change, message",
    [
        ({"name": "scale; rm"}, "must be an identifier"),
        ({"name": "other"}, "defines none of other, other_f32 and other_f64"),
        ({"inputs": {"out": "n"}}, "the name out is taken"),
        ({"inputs": {"x": "n,n,n,n"}}, "shape of x must be up to three sizes"),
        ({"outputs": {"y": "m"}}, "size m stands alone in no input"),
        ({"outputs": {}}, "needs an output"),
        ({"workspace": "n/2"}, "workspace must be one size"),
        ({"workspace": "FRIT_SYEV_WORK(n, n)"}, r"takes the sizes \(n\)"),
        ({"options": {"x": 1.0}}, "the name x is taken"),
        ({"options": {"rate": None}}, "must be a bool, int, float or list of words"),
        ({"options": {f"o{i}": 1 for i in range(17)}}, "at most 16 options"),
    ],
)
def test_a_bad_definition_is_explained(change, message):
    with pytest.raises((ValueError, TypeError), match=message):
        frit.define(**{"name": "scale", "source": SCALE, **VECTORS, **change})


def test_every_workspace_macro_is_large_enough(tmp_path):
    headers = "".join(path.read_text() for path in Path(frit.include_dir()).rglob("*.inc"))
    macros = re.findall(r"#define (FRIT_\w+_WORK)\((.*?)\)", headers)
    uses = [
        f"{name}({','.join(sizes[: len(parameters.split(','))])})"
        for name, parameters in macros
        for sizes in (["2", "30", "5", "7"], ["40", "3", "11", "1"])
    ]
    checks = [f'_Static_assert({use} <= {eval(as_size(use))}, "{use}");' for use in uses]
    command = ["cc", "-xc", "-fsyntax-only", f"-I{frit.include_dir()}", "-include", "frit/device.h"]
    subprocess.run([*command, "-"], input="\n".join(checks), text=True, check=True)
    assert [use for use in uses if re.search(r"[^\w+*(),-]", as_size(use))] == []
    assert len(macros) > 10 and eval(as_size("FRIT_SYEV_WORK(1 + 2)")) >= 12


def test_the_cache_spares_the_compiler_and_survives_damage(python, tmp_path):
    program = f"import frit; print(frit.define('scale', {SCALE!r}, **{VECTORS})([1]))"
    assert python(program, FRIT_CACHE_DIR=str(tmp_path)) == "[2.]\n"
    assert python(program, FRIT_CACHE_DIR=str(tmp_path), PATH="") == "[2.]\n"
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:-9])
    assert python(program, FRIT_CACHE_DIR=str(tmp_path)) == "[2.]\n"


# ---- The frameworks ----


def test_derivatives_and_vmap(autodiff, rng):
    shifted, (A, b) = define_shifted(derivative=shifted_derivative), systems(rng, np.float64, 2)

    def loss(flat, put):
        G = flat[:18].reshape(2, 3, 3)
        return (shifted(G @ G.mT, flat[18:], shift=1.0) ** 3).sum()

    check_derivatives(autodiff, loss, rng.standard_normal(21), rng)
    x = autodiff.vmap(shifted, (0, None))(autodiff.put(A), autodiff.put(b[0]))
    assert_allclose(autodiff.get(x), solution(A, b[0]))
    with pytest.raises(NotImplementedError, match="shifted has no derivative"):
        autodiff.grad(lambda b: define_shifted()(autodiff.put(A), b).sum())(autodiff.put(b))


def test_a_rule_that_applies_its_function_to_a_tangent_is_refused(autodiff):
    scale = frit.define("scale", SCALE, **VECTORS, derivative=lambda x, y, dx: scale(dx))
    with pytest.raises(RecursionError):
        autodiff.grad(lambda x: scale(x).sum())(autodiff.put([1.0, 2.0]))


def test_torch_compiles_it(with_torch, rng):
    torch, shifted = with_torch.xp, define_shifted(derivative=shifted_derivative)
    A, b = (with_torch.put(x).requires_grad_() for x in systems(rng, np.float64, 21))

    def loss(A, b):
        return (shifted(A, b, shift=2.0) ** 2).sum()

    torch.compiler.reset()
    compiled = torch.compile(loss, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(*(torch.autograd.grad(f(A, b), (A, b)) for f in (compiled, loss)))


@pytest.mark.gpu
def test_a_graph_captures_it(rng):
    torch, shifted = pytest.importorskip("torch"), define_shifted()
    A, b = (torch.tensor(x, device="cuda") for x in systems(rng, np.float32, 100, 5))
    frit.prepare(shifted, A, b)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x = shifted(A, b)
    b *= 2
    graph.replay()
    assert_allclose(x.cpu(), solution(A.cpu().numpy(), b.cpu().numpy()), atol=1e-4)


def test_tuning_takes_every_kind_of_array(framework, rng, tmp_path, monkeypatch):
    monkeypatch.setenv("FRIT_TUNING_DIR", str(tmp_path))
    shifted, (A, b) = define_shifted(), systems(rng, np.float64, 21)
    frit.tune(shifted, framework.put(A), framework.put(b))
    assert_allclose(framework.get(shifted(framework.put(A), framework.put(b))), solution(A, b))
    assert len(list(tmp_path.iterdir())) >= (framework.device == "cuda")


@pytest.mark.full
def test_on_the_emulated_gpu(emulated, python, tmp_path):
    python(Path(__file__).with_name("emulated_definitions.py"), FRIT_TUNING_DIR=str(tmp_path))


@pytest.mark.parametrize("isa", ["", pytest.param("baseline", marks=pytest.mark.full)])
def test_the_fused_filter_is_vectorised_and_right(python, source_dir, isa):
    program = f"""
        import logging, runpy, sys
        logging.basicConfig(level=logging.INFO, stream=sys.stdout)
        runpy.run_path({str(source_dir / "examples/python/ekf.py")!r}, run_name="__main__")"""
    assert python(program, **({"FRIT_CPU_ISA": isa} if isa else {})).startswith("filtered 10000")
