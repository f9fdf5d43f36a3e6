"""The benchmark, and the scripts that read its results."""

import subprocess
import sys

import pytest

RESULTS = """op,dtype,n,batch,frit_us,floor_us,vendor_us,placement,sizes,layout
potrf,f32,8,64,2,1,16,lanes4_t32 (from the model),n=8,column-major in-place
potrf,f32,8,8192,6,4,12,lanes8_t32 (from the model),n=8,column-major in-place
potrf,f32,7,8192,9,4,12,lanes8_t32 (from the model),n=7,column-major in-place
potrf,f32,8,8192,6.6,4,,lanes8_t32 (from the model),n=8,row-major in-place
gemm,f32,6,8192,10,4,,lanes8_t32 (from the model),m=6 k=7 n=6,column-major
"""
PEERS = """op,dtype,n,batch,glass_us,vendor_us
potrf,f32,8,64,4,99
potrf,f32,8,8192,3,99
"""
LOG = """op,dtype,n,batch,placement,us,modelled,gpu
potrf,f32,8,64,lanes4_t32,3,1,Other
potrf,f32,8,64,lanes8_t32,2,0,Other
potrf,f32,8,64,lanes1_t32,,0,Other
"""


@pytest.fixture
def script(source_dir, tables, tmp_path):
    for name, text in {"results": RESULTS, "peers": PEERS, "log": LOG}.items():
        (tmp_path / f"{name}.csv").write_text(text)

    def call(line):
        name, *words = line.split()
        command = [sys.executable, source_dir / "bench" / "gpu" / name, *words]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout

    return call


def test_means_worked_by_hand(script, read_csv):
    report = script("score.py results.csv --peers peers.csv --save saved.csv")
    assert "| potrf | 2 | 1.00 | 4.00 | 1.00 | 1.50 |" in report
    assert "| potrf f32 n=8, batch 8192 | 6 | 3.00 | 2.00 |" in report
    assert "sweep: 1.50; 1 of 1 are over 1.3" in report
    assert "column-major: 1.10; 0 of 1 are over 1.2" in report
    assert "floor: 2.50; 1 of 1 are over 2" in report
    assert [row["glass_us"] for row in read_csv("saved.csv")] == ["4", "3", "", "", ""]


@pytest.mark.full
def test_plots(script, tmp_path):
    script("plots.py results.csv --log log.csv --other-log log.csv -o plots")
    assert len(list(tmp_path.glob("plots/*.png"))) == 5


@pytest.mark.gpu
@pytest.mark.full
def test_the_benchmark_checks_frit_and_its_peers(run, build_dir, read_csv):
    subprocess.run(["cmake", "--build", build_dir, "--target", "gpu_bench"], check=True)
    run("bench/gpu_bench sweep --sizes 6 --batches 64 -o out.csv")
    rows = read_csv("out.csv")
    assert len(rows) == 12
    assert all(row["frit_us"] and (row["vendor_us"] or row["cub_warp_us"]) for row in rows)
