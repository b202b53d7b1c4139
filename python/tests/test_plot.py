"""What `plot` draws. harness/tests/test_figures.py checks the files."""

import io
import itertools
import json
import math
import subprocess
import sys

import matplotlib
import pytest
from conftest import RELEASED, REPOSITORY, run_python
from matplotlib.text import Text

import uniqbench

RESULTS = REPOSITORY / "results"
GRID = RESULTS / "targets/fixed-backends"


def cell(backend="auto", ns=10, size=1000, dtype="int64", ratio=0.5, status="ok", **request):
    """Its rounds have the quartiles 0.9, 1 and 1.2 times `ns` for each key."""
    keys = {"dtype": dtype, "size": size, "distinct": max(1, round(size * (1 - ratio)))}
    name = "/".join(f"{axis}={value}" for axis, value in keys.items())
    rounds = [ns * size * factor for factor in (5, 0.9, 1, 1.2, 0.5)]
    return {
        "id": f"{backend}/{name}",
        "backend": backend,
        "status": status,
        "workload": {"id": name, **keys},
        "request": {"order": "sorted", "threads": "all"} | request,
        "samples_ns": rounds,
        "median_ns": rounds[2],
    }


@pytest.fixture
def plot(tmp_path):
    def plot(cells, sweep=None, **options):
        manifest = {"schema_version": 1, "config": {"sweeps": [sweep]}}
        (tmp_path / "run.json").write_text(json.dumps(manifest))
        (tmp_path / "cells.jsonl").write_text("\n".join(map(json.dumps, cells)))
        return uniqbench.plot(tmp_path, **options)

    return plot


def lines(panel):
    return {line.get_label(): line for line in panel.lines if line.get_label()[0] != "_"}


def ticks(panel):
    return [label.get_text() for label in panel.get_xticklabels()]


def test_facets_make_a_grid_of_medians_with_their_quartiles(plot):
    sweep = {"dtype": ["int8", "int16"], "size": [100, 10**4], "duplicate_ratio": [0.5, 0.999]}
    cells = [
        cell(ns=1 + i, dtype=dtype, size=size, ratio=ratio)
        for i, (dtype, size, ratio) in enumerate(itertools.product(*sweep.values()))
    ]
    panels = plot(cells, sweep, x="size", facet=["dtype", "duplicate_ratio"]).axes
    assert [p.get_title() for p in panels] == ["50% duplicates", "99.9% duplicates", "", ""]
    assert [p.get_ylabel() for p in panels] == ["", "int8", "", "int16"]
    assert [list(lines(p)["auto"].get_ydata()) for p in panels] == [[1, 3], [2, 4], [5, 7], [6, 8]]
    whisker = panels[0].collections[0].get_segments()[1]
    assert whisker.ravel() == pytest.approx([10**4, 2.7, 10**4, 3.6])
    assert (panels[0].get_xscale(), panels[0].get_yscale()) == ("log", "log")


@pytest.mark.parametrize(
    ("run", "options"),
    [
        (GRID, {}),
        (GRID, {"x": "duplicate_ratio", "where": {"order": "first"}}),
        (GRID, {"x": "workload"}),
        (RESULTS / "baselines", {"x": "distinct", "facet": "backend"}),
        (RESULTS / "default", {}),
        (RESULTS / "recommender", {"x": "order"}),
        (RESULTS / "targets/segment-memory", {"x": "segments"}),
        (RELEASED / "1/run", {"x": "size", "facet": ["dtype"]}),
    ],
)
def test_each_timed_cell_is_one_point_and_all_text_fits(run, options):
    figure = uniqbench.plot(run, **options)
    drawn = [y for p in figure.axes for line in lines(p).values() for y in line.get_ydata()]
    timed = [
        c["median_ns"] / c.get("mean_size", c["size"])
        for c in uniqbench.load(run)
        if c["status"] == "ok" and options.get("where", {}).items() <= c.items()
    ]
    assert sorted(y for y in drawn if not math.isnan(y)) == pytest.approx(sorted(timed))
    assert figure.bbox_inches.padded(0.01).count_contains(figure.get_tightbbox().corners()) == 4


def test_an_axis_that_is_not_named_gets_panels_too(plot):
    cells = [cell(size=n, threads=t, ratio=1) for n in (10, 20) for t in ("all", 2, 1)]
    assert [p.get_title() for p in plot(cells).axes] == ["1 thread", "2 threads", "all threads"]
    assert ticks(plot(cells, x="threads").axes[0]) == ["1", "2", "all"]


def test_names_along_x_are_not_joined_by_lines(plot):
    (panel,) = plot([cell(b, dtype=d) for b in "ab" for d in ("int16", "int8")], x="dtype").axes
    assert ticks(panel) == ["int8", "int16"]
    a, b = lines(panel).values()
    assert a.get_linestyle() == "None" and a.get_xdata()[0] < b.get_xdata()[0] < a.get_xdata()[1]


@pytest.mark.parametrize("status", ["wrong", "unsupported"])
def test_a_cell_without_a_time_is_a_gap(plot, status, recwarn):
    cells = [cell(b, size=n, ratio=1) for b in "ab" for n in (10, 20, 30)]
    cells[1]["status"] = status
    (panel,) = plot(cells).axes
    assert [math.isnan(y) for y in lines(panel)["a"].get_ydata()] == [False, True, False]
    assert any("a/dtype=int64/size=20" in str(w.message) for w in recwarn) == (status == "wrong")


def test_a_backend_that_was_always_skipped_is_named_with_the_reason(plot):
    skipped = cell("b") | {"status": "unavailable", "reason": "no GPU"}
    with pytest.warns(UserWarning, match=r"skipped b on all these cells \(b: no GPU\)"):
        plot([cell("a"), skipped])
    with pytest.raises(ValueError, match="no GPU"):
        plot([cell("a"), skipped], backends="b")


def test_backends_differ_in_grey_and_keep_their_look(plot):
    def looks(names, **options):
        (panel,) = plot([cell(b, size=n, ratio=1) for b in names for n in (10, 20)], **options).axes
        return {
            name: (
                line.get_color(),
                (line.get_marker(), line.get_fillstyle(), line.get_markerfacecolor() == "white"),
            )
            for name, line in lines(panel).items()
        }

    names = [f"mine_{i}" for i in range(28)] + ["numpy", "auto"]
    many = looks(names)
    assert [len(set(parts)) for parts in zip(*many.values(), strict=True)] == [30, 30]
    assert looks(names, backends="mine_2?")["mine_25"] == many["mine_25"]
    assert looks(["numpy"])["numpy"] == many["numpy"]


def test_a_dollar_starts_no_formula_in_a_tick_or_a_heading(plot):
    figure = plot([cell(r"$\bad$", order=r"$\no$" * n) for n in (1, 2)], x="backend")
    figure.savefig(io.BytesIO(), format="png")
    assert {r"$\bad$", r"$\no$ order"} <= {text.get_text() for text in figure.findobj(Text)}


@pytest.mark.parametrize("ending", ["pdf", "svg", "png"])
def test_it_saves_the_programs_bytes_whatever_the_users_settings(tmp_path, ending):
    theirs, ours = tmp_path / f"program.{ending}", tmp_path / f"package.{ending}"
    run = RESULTS / "recommender"
    subprocess.run([sys.executable, "-m", "uniqbench", "report", run, "--out", theirs], check=True)
    with matplotlib.rc_context({"font.size": 20, "pdf.fonttype": 3, "text.usetex": True}):
        figure = uniqbench.plot(run)
        figure.savefig(ours)
        assert matplotlib.rcParams["font.size"] == 20
    assert ours.read_bytes() == theirs.read_bytes()


@pytest.mark.parametrize(
    ("run", "options", "cause"),
    [
        (GRID, {"x": "sise"}, "no axis 'sise'; it has .*size"),
        (GRID, {"x": "size", "facet": "size"}, "'size' is given twice"),
        (GRID, {"where": {"order": ["first", "any"]}}, "order 'any'; this run has first, sorted"),
        (GRID, {"where": {"stream": "metis", "size": 1e3}}, "none of these cells has a time"),
        (GRID, {"backends": "gpu_*"}, "no backend matches"),
        (GRID, {"width": 0}, "from 2 to 40 inches"),
        (RESULTS / "targets/batch", {}, r"40 panels.*outputs \(3\).*where"),
    ],
)
def test_what_cannot_be_drawn_is_named(run, options, cause):
    with pytest.raises(ValueError, match=cause):
        uniqbench.plot(run, **options)


def test_two_cells_never_share_a_point(plot):
    with pytest.raises(ValueError, match="another cell would be drawn on"):
        plot([cell(), cell(ns=20)])


def test_only_plot_needs_matplotlib():
    code = f"""
        import sys
        sys.modules["matplotlib"] = None
        import uniqbench
        uniqbench.load({str(GRID)!r})
        try:
            uniqbench.plot({str(GRID)!r})
        except ImportError as error:
            print(error)
    """
    assert "pip install matplotlib" in run_python(code)
