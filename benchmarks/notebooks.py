"""Time each notebook of a report in its fresh kernel, and name the slowest cell of each.

    python benchmarks/notebooks.py [the options of compendium report]

The notebooks run one at a time, so that none slows another.
"""

import sys
import tempfile
import time

import papermill

from analysis.cli import main

execute_notebook = papermill.execute_notebook
timings = []


def execute_and_time(source, *arguments, **options):
    start = time.perf_counter()
    notebook = execute_notebook(source, *arguments, **options)
    slowest = max(notebook.cells, key=lambda cell: cell.metadata.papermill.duration or 0)
    name = "/".join(source.split("/")[-2:]).removesuffix(".ipynb")
    corpus = options["parameters"].get("corpus", "")
    cell = f"{slowest.metadata.papermill.duration:.1f} s in {slowest.source.splitlines()[0][:60]}"
    timings.append((time.perf_counter() - start, f"{name} {corpus}", cell))
    return notebook


if __name__ == "__main__":
    papermill.execute_notebook = execute_and_time
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        status = main(["report", "--jobs", "1", "--out", out, *sys.argv[1:]])
        whole = time.perf_counter() - start
    for seconds, name, cell in sorted(timings, reverse=True):
        print(f"{seconds:6.1f} s  {name:56} {cell}")
    in_notebooks = sum(seconds for seconds, *_ in timings)
    print(
        f"{len(timings)} notebooks take {in_notebooks:.0f} s, and all the rest {whole - in_notebooks:.0f} s."
    )
    raise SystemExit(status)
