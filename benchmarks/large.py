"""Time and peak memory on 25 and 100 million comparisons: every person's reference against every probe.

python benchmarks/large.py [evaluate] [hundred_million] [report]

The yardstick is a new process that reads the file with pyarrow and sorts its scores. Each file is written
by a process of its own, since a child's peak memory includes its parent's.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
from interfaces import COMPENDIUM, timed
from pyarrow import parquet

import analysis

THIS = (sys.executable, __file__)
BARE = "import sys, numpy, pyarrow.parquet as p; numpy.sort(p.read_table(sys.argv[1])['score'].to_numpy())"
FILES = (
    "text float64",
    "text float64 samples shuffled",
    "integer float64",
    "integer float64 shuffled",
    "integer float32 samples",
    "integer float32 shuffled",
)
ROWS_AT_ONCE = 1 << 20


def score_matrix(people, precision):
    """Scores with an EER near 2%, in which some people match everybody more easily."""
    rng = np.random.default_rng(0)
    scores, ease = rng.standard_normal((people, people), dtype=precision), rng.normal(0, 0.2, people)
    scores += ease
    scores += ease[:, None]
    scores[np.diag_indices(people)] += 4.5
    return scores


def write(path, people, kind):
    people = int(people)
    scores = score_matrix(people, "float32" if "float32" in kind else "float64").ravel()
    order = (
        np.random.default_rng(1).permutation(scores.size) if "shuffled" in kind else np.arange(scores.size)
    )
    ids = pa.array([f"person_{number:05}" if "text" in kind else number for number in range(people)])
    batches = []
    for rows in np.array_split(order, scores.size // ROWS_AT_ONCE + 1):
        columns = {"reference_subject": ids.take(rows // people), "probe_subject": ids.take(rows % people)}
        if "samples" in kind:
            columns |= {"reference_sample": np.full(rows.size, 1), "probe_sample": np.full(rows.size, 2)}
        batches.append(pa.record_batch(columns | {"score": scores[rows]}))
    parquet.write_table(pa.Table.from_batches(batches), path)


def from_matrix(precision, out):
    """Evaluate 10,000 by 10,000 scores, which the caller goes on holding."""
    scores = score_matrix(10_000, precision)
    result = analysis.evaluate(analysis.read_matrix(scores, range(10_000), range(10_000)))
    Path(out).write_text(json.dumps(result.to_dict()))


def check(precision, out):
    """Hold an evaluation's JSON against a plain calculation on the same matrix."""
    scores = score_matrix(10_000, precision)
    genuine, impostor = scores.diagonal(), np.sort(scores[~np.eye(10_000, dtype=bool)])
    fnmr = np.mean(genuine <= impostor[-1 - impostor.size // 1000])
    fmr_at_genuine = 1 - impostor.searchsorted(np.sort(genuine)) / impostor.size
    eer = np.maximum(fmr_at_genuine, np.arange(10_000) / 10_000).min()
    (sensor,) = json.loads(Path(out).read_text())["sensors"].values()
    ours = sensor["eer"]["value"], sensor["fnmr_at_fmr"]["value"]
    print(f"  EER and FNMR: ours {ours[0]:.6f}, {ours[1]:.6f}; plain {eer:.6f}, {fnmr:.6f}")
    assert np.allclose(ours, (eer, fnmr), rtol=0, atol=1e-9)


def evaluate(path):
    for kind in FILES:
        subprocess.run([*THIS, "write", path, "5000", kind], check=True)
        bare = timed(f"{kind}: bare read and sort", sys.executable, "-c", BARE, path, repeat=5)
        ours = timed("  evaluate", *COMPENDIUM, "evaluate", path, repeat=5)
        print(f"  {ours / bare:.1f} times")


def hundred_million(path):
    out = path.with_suffix(".json")
    for kind in FILES[:2]:
        subprocess.run([*THIS, "write", path, "10000", kind], check=True)
        timed(f"{kind}: evaluate", *COMPENDIUM, "evaluate", path, "--json", out=out)
        subprocess.run([*THIS, "check", "float64", out], check=True)
    for precision in "float32", "float64":
        timed(f"read_matrix and evaluate, {precision}", *THIS, "from_matrix", precision, out)
        subprocess.run([*THIS, "check", precision, out], check=True)


def report(path):
    subprocess.run([*THIS, "write", path, "5000", FILES[1]], check=True)
    start, peak = time.perf_counter(), 0
    run = psutil.Popen([*COMPENDIUM, "report", "--scores", path, "--out", path.with_name("reports")])
    while run.poll() is None:
        with suppress(psutil.Error):
            processes = [run, *run.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in processes))
        time.sleep(0.05)
    assert run.returncode == 0, "the report failed"
    print(f"report --scores: {time.perf_counter() - start:.0f} s, {peak / 1e9:.2f} GB in all its processes")


if __name__ == "__main__":
    steps = {step.__name__: step for step in (write, from_matrix, check)}
    if sys.argv[1:] and sys.argv[1] in steps:
        steps[sys.argv[1]](*sys.argv[2:])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            for part in evaluate, hundred_million, report:
                if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                    part(Path(scratch, "scores.parquet"))
