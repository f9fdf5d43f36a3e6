"""Workloads, tables and the choice of a placement, through `frit advise`, which needs no GPU."""

import subprocess

import pytest

HEADING = "frit tuning table 1\ngpu sm_87 sm_87\n"


@pytest.fixture
def advise(run):
    """The lines of advice, for an architecture that has no built-in table."""
    return lambda words: run(f"frit advise --arch sm_87 {words}").splitlines()[1:]


@pytest.fixture
def write(tables):
    def save(text):
        tables.mkdir(parents=True, exist_ok=True)
        (tables / "sm-87.txt").write_text(text, encoding="utf-8")

    return save


def table(*rows):
    """Rows of dot products: (n, batch, placement)."""
    lines = (f"vecdot f32 vv-:v {n}x1,{n}x1,- {batch} {name} 1500\n" for n, batch, name in rows)
    return HEADING + "".join(lines) + "end\n"


@pytest.mark.parametrize(
    "batch, name", [(1, "lanes2_t32"), (128, "lanes2_t32"), (2000, "lanes4_t128")]
)
def test_the_nearest_batch(advise, write, batch, name):
    write(table((16, 64, "lanes2_t32"), (16, 8192, "lanes4_t128")))
    assert f"{name} (from your table)" in advise(f"dot:n=16:f32:batch={batch}")[0]


@pytest.mark.parametrize(
    "workload, expected",
    [
        ("n=13:f32", "lanes4_t128 (tuned for a similar problem)"),  # the larger, though further
        ("n=17:f32", "lanes4_t128 (tuned for a similar problem)"),
        ("n=16:f32:with=addend", "lanes4_t128 (tuned for a similar problem)"),
        ("n=100:f32", "(from the model)"),
        ("n=16:f64", "(from the model)"),
        ("n=16:f32:exact", "(from the model)"),
    ],
)
def test_borrowing(advise, write, workload, expected):
    write(table((12, 64, "lanes2_t32"), (16, 64, "lanes4_t128")))
    assert expected in advise(f"dot:{workload}:batch=64")[0]


def test_only_a_candidate_is_borrowed(advise, write):
    write(table((12, 64, "lanes2_t32"), (16, 64, "lanes512_t512"), (16, 8192, "lanes4_t128")))
    assert "lanes512_t512 (from your table)" in advise("dot:n=16:f32:batch=64")[0]
    assert "lanes2_t32 (tuned for a similar" in advise("dot:n=13:f32:batch=64")[0]


@pytest.mark.parametrize(
    "operation, row",
    [
        ("inv", "r:r 64x64"),
        ("eigh", "r:vr 64x64"),
        ("qr_raw", "r:rv 64x64"),
        ("solve_spd:r=n", "rr:r- 64x64,64x64"),
    ],
)
def test_a_blocked_body_takes_only_its_own_row(advise, write, operation, row):
    name, own = operation.split(":")[0], f"{operation}:n=64:f32:batch=1024"
    placement = advise(own)[0].split()[-4]
    write(f"{HEADING}{name} f32 {row} 1024 {placement} 1500\nend\n")
    assert f"{placement} (from your table)" in advise(own)[0]
    for similar in own.replace("n=64", "n=63"), f"{own}:column-major":
        assert f"{placement} (from the model)" in advise(similar)[0]


@pytest.mark.parametrize(
    "lanes, n, is_borrowed",
    [(4, 11, True), (4, 13, False), (8, 13, True), (32, 6, False), (32, 13, True)],
)
def test_a_team_far_from_the_models_is_not_borrowed(advise, write, lanes, n, is_borrowed):
    write(f"{HEADING}inv f32 r:r 12x12 8192 lanes{lanes}_t128 1500\nend\n")
    assert ("similar problem" in advise(f"inv:n={n}:f32:batch=8192")[0]) == is_borrowed


def test_an_output_in_the_other_order_stays_staged(advise, write):
    write(f"{HEADING}inv f32 c:c 32x32 1024 lanes32_t128 1500\nend\n")
    assert "lanes32_t128 (tuned for a" in advise("inv:n=30:f32:batch=1024:column-major")[0]
    assert "_out (from the model)" in advise("inv:n=30:f32:batch=1024")[0]


def test_a_placement_that_cannot_serve_is_passed_over(advise, write):
    write(table((16, 64, "lanes3_t32")))
    assert "(from the model)" in advise("dot:n=16:f32:batch=64")[0]


@pytest.mark.parametrize(
    "old, new",
    [
        ("table 1", "table 2"),
        ("sm_87 sm_87", "sm_87 Another GPU"),
        ("gpu sm_87", "gpu sm_90"),
        ("end\n", ""),
        ("end\n", "end\nmore\n"),
        ("lanes2_t32", "fastest"),
        ("16x1,16x1", "16x,16x1"),
        (" 64 ", " -64 "),
        ("1500", "1500 7"),
        ("1500", "1.5"),
        ("64 lanes", "64lanes"),
        ("f32", "float32"),
        ("vv-:v", "vv:v"),
        ("vecdot", "x" * 5000),
    ],
    ids=lambda text: text[:16],
)
def test_a_damaged_or_foreign_table_is_ignored(advise, write, old, new):
    write(table((16, 64, "lanes2_t32")).replace(old, new))
    advice, warning = advise("dot:n=16:f32:batch=64")
    assert "(from the model; a tuning table was ignored" in advice
    assert "sm-87.txt: " in warning and warning.endswith("it is ignored")


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "# mine\n\n" + text.replace("\n", "  # a note\n \n\t"),
        lambda text: text.replace(" 64 ", " \t 64\t").rstrip(),
    ],
    ids=["Windows", "comments", "spaces"],
)
def test_an_edited_table(advise, write, edit):
    write(edit(table((16, 64, "lanes2_t32"))))
    assert "lanes2_t32 (from your table)" in advise("dot:n=16:f32:batch=64")[0]


def test_shipped_tables_are_used_whole(run, source_dir, advise, tables):
    """Each architecture has the standard sweep, in placements that can still serve."""
    for path in (source_dir / "tuning").glob("*.txt"):
        arch = path.read_text().splitlines()[1].split()[1]
        advice = run(f"frit advise --arch {arch} dot,gemv,gemm,potrf,trsv,posv")
        assert advice.count("(from the built-in table)") == 396
    assert all("(from the model)" in line for line in advise("potrf"))


def test_shipped_tables_of_one_architecture_serve_together(run):
    run("tests/tune/tuner_shipped")


@pytest.mark.parametrize(
    "workload, placement",
    [
        ("solve_spd:n=33:r=4:f64", "lanes32_t128_in_out"),
        ("lu_solve:n=40:r=n:f32", "lanes64_t64_scratch_in_out"),
        ("solve_spd:n=33:r=n:f64", "_v650_"),
        ("solve_triangular:n=33:r=4:f32", "_v650_"),
        ("solve_spd:n=41:r=4:f32", "_v640_"),
    ],
)
def test_where_bands_begin(run, workload, placement):
    assert placement in run(f"frit advise --arch sm_90 {workload}:batch=1024")


def test_a_forced_placement(run, advise, write, monkeypatch):
    write(table((16, 64, "lanes2_t32")))
    monkeypatch.setenv("FRIT_PLACEMENT", "lanes8_t64")
    assert advise("dot:n=16:f32:batch=64")[0].split()[3:8] == ["64", "8", "64", "8", "0"]
    for name in "quick", "lanes3_t32":
        monkeypatch.setenv("FRIT_PLACEMENT", name)
        assert f"FRIT_PLACEMENT={name}" in run("frit advise --arch sm_87 dot", status=2)


def test_advice_says_that_it_is_not_the_vendors_kernel(advise, monkeypatch):
    (native,) = advise("potrf:n=8:f32:batch=64")
    monkeypatch.setenv("FRIT_PLACEMENT", "lanes32_t32_vendor32_pad0")
    assert advise("potrf:n=8:f32:batch=64") == [native[:-1] + "; plans take a vendor's kernel)"]


@pytest.mark.parametrize("arch, kib", [("sm_75", 64), ("sm_87", 163), ("sm_120", 99)])
def test_shared_memory_limits(run, arch, kib):
    lines = run(f"frit advise --arch {arch} gemm,potrf,posv,solve_spd:n=48,128,200").splitlines()
    shared = [int(line.split("  lanes")[0].split()[-1]) for line in lines[1:]]
    assert 0 < max(shared) <= kib * 1024


@pytest.mark.parametrize(
    "workload, count, sizes",
    [
        ("dot,gemv,gemm,potrf,trsv,posv", 396, "n=4"),
        ("matmul:m=6,3:k=7:n=5:f64", 6, "m=6 k=7 n=5"),
        ("matmul:n=9:batch=1", 2, "m=9 k=9 n=9"),
        ("solve_spd:n=7:r=n:with=L:triangle=upper:in-place:f32", 3, "n=7 r=7"),
        ("solve:n=7:with=LU,pivots:transposed=A,LU:f32", 3, "n=7 r=1"),
        ("solve_triangular:n=7:f32", 3, "n=7 r=1"),
    ],
)
def test_workloads(advise, workload, count, sizes):
    lines = advise(workload)
    assert len(lines) == count and f" {sizes} " in lines[0]


@pytest.mark.parametrize(
    "words, cause",
    [
        ("", "needs a workload"),
        ("potrf,", "no operation is called ''"),
        ("potrf:k=3", "no size k"),
        ("potrf:n=0", "whole numbers"),
        ("potrf:n=4,", "whole numbers"),
        ("potrf:n=n", "needs the size n"),
        ("potrf:n=5000", "4096"),
        ("gemm:n=16000000", "too large"),
        ("potrf:batch=8,4", "ascend"),
        ("potrf:batch=1,2,3,4,5,6,7,8,9", "at most 8"),
        ("potrf:f16", "not a field"),
        ("potrf:with=Q", "no operand Q"),
        ("potrf:transposed=A,", "no operand"),
        ("potrf:triangle=both", "cannot be 'both'"),
        ("potrf:alpha=2", "no option alpha"),
        ("potrf:" + "f32:" * 200, "at most 511"),
        ("potrf:n=4 potrf:n=4:exact --header a.h", "both define FRIT_POTRF_F32_N4_B64_LANES"),
        ("potrf --device cuda", "one --device or --arch"),
    ],
    ids=lambda text: text[:24],
)
def test_refusals(run, words, cause):
    assert cause in run(f"frit advise --arch sm_87 {words}", status=2)


def test_the_header(advise, monkeypatch, tmp_path):
    monkeypatch.setenv("FRIT_PLACEMENT", "lanes16_t64_v302_scratch")
    advise("posv:n=24:f32:batch=1024 --header advice.h")
    holds = "C(LANES) == 16 && C(THREADS) == 64 && C(TEAMS) == 4 && C(VARIANT) == 302"
    (tmp_path / "use.c").write_text(
        '#include "advice.h"\n#define C(name) FRIT_POSV_F32_N24_R1_B1024_##name\n'
        f'_Static_assert({holds} && C(SCRATCH_BYTES) > 0, "");\n'
    )
    subprocess.run(["cc", "-std=c11", "-Werror", "-fsyntax-only", "use.c"], check=True)
