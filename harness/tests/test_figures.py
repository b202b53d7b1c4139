"""`report` as a figure or a LaTeX table, in a Python that lacks our package.

python/tests/test_plot.py checks what is drawn.
"""

import sys
from xml.etree import ElementTree

import pytest
from conftest import REPOSITORY, made_up_cell, made_up_run

RELEASED = REPOSITORY / "harness/tests/released/1/run"
MARKUP = r"_$\frac{a$ & 5% #1 ~^<b>--[é中"


@pytest.fixture(autouse=True)
def python(monkeypatch):
    monkeypatch.setenv("UNIQBENCH_PYTHON", sys.executable)


def store(uniqbench, *cells):
    whole = [c | {"id": f"{c['backend']}/{c['workload']['id']}", "median_ns": 1} for c in cells]
    made_up_run(uniqbench.folder / "run", whole)


@pytest.fixture
def run(uniqbench):
    store(
        uniqbench,
        made_up_cell("auto", [1000, 1900, 2000, 2100, 9000]),
        made_up_cell(MARKUP, 30000),
        made_up_cell("auto", 10**6, size=10**4),
        made_up_cell(MARKUP, size=10**4, status="wrong"),
    )


@pytest.mark.parametrize("ending", ["pdf", "svg", "png", "tex"])
def test_it_replaces_only_its_own_file_and_with_the_same_bytes(uniqbench, run, ending):
    file = uniqbench.folder / f"figure.{ending}"
    uniqbench("report", "run", "--out", file)
    first = file.read_bytes()
    uniqbench("report", "run", "--out", file)
    assert file.read_bytes() == first
    assert ending != "pdf" or (b"/FontFile2" in first and b"/Type3" not in first)
    theirs = first.replace(b"uniqbench", b"other app")
    file.write_bytes(theirs)
    assert "--force" in uniqbench.refusal("report", "run", "--out", file)
    uniqbench.refusal("report", "run", "--out", file, "--force", "--x", "nothing")
    assert file.read_bytes() == theirs


def test_a_name_stays_text_in_an_svg(uniqbench, run):
    done = uniqbench("report", "run", "--format", "svg")
    texts = [e.text for e in ElementTree.fromstring(done.stdout).iterfind(".//{*}text")]
    assert {MARKUP, "auto", "Size (keys)", "Time per key (ns)", "10k"} <= set(texts)
    assert "failed cells have no time" in done.stderr


def test_a_table_has_the_numbers_and_escapes_names(uniqbench, run):
    lines = uniqbench("report", "run", "--format", "tex").stdout.splitlines()
    head, _, small, large = lines[lines.index(r"\midrule") - 1 : lines.index(r"\bottomrule")]
    assert head == (
        r"Size & auto & \_\$\textbackslash{}frac\{a\$ \& 5\% \#1 \textasciitilde{}"
        r"\textasciicircum{}\textless{}b\textgreater{}-{}-{[}éU+4E2D \\"
    )
    assert small.startswith(r"1k & \textbf{2.00}") and r"$\pm$5\%} & 30.0" in small
    assert large.startswith(r"10k & \textbf{100}") and large.endswith(r"& failed \\")


def test_the_flags_choose_the_cells_of_a_released_run(uniqbench):
    flags = "--x", "dtype", "--where", "duplicate_ratio=0.99", "--where", "dtype=int64,float16"
    table = uniqbench("report", RELEASED, "--format", "tex", *flags, "--backend", "fl*").stdout
    rows = [line.split(" & ") for line in table.splitlines() if " & " in line][1:]
    assert [row[0] for row in rows] == ["Key type", "float16", "int64"]
    assert rows[0][1:] == [r"flat\_hash \\"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--out a.pdf --facet size,colour", "no axis 'colour'; it has backend, workload, dtype"),
        ("--out a.pdf --where size", "name each axis once"),
        ("--out a.pdf --width 0", "--width"),
        ("--out a.csv --x size", "only for pdf, svg, png and tex"),
    ],
)
def test_bad_flags_are_named(uniqbench, run, flags, cause):
    assert cause in uniqbench.refusal("report", "run", *flags.split())
    assert not list(uniqbench.folder.glob("a.*"))


def test_only_a_figure_needs_matplotlib(uniqbench, run):
    (uniqbench.folder / "matplotlib.py").write_text("raise ImportError('it is hidden')")
    hidden = {"PYTHONPATH": str(uniqbench.folder)}
    done = uniqbench("report", "run", "--out", "a.pdf", env=hidden, code=3)
    assert "pip install matplotlib" in done.stderr and "Traceback" not in done.stderr
    uniqbench("report", "run", "--out", "a.tex", env=hidden)
    done = uniqbench("report", "run", "--out", "a.pdf", env={"UNIQBENCH_PYTHON": "absent"}, code=3)
    assert "set UNIQBENCH_PYTHON" in done.stderr
    assert not (uniqbench.folder / "a.pdf").exists()
