"""The commands and programs in the guides work as they are written."""

import re
import subprocess
import sys
from pathlib import Path

from conftest import REPOSITORY


def follow(uniqbench, page):
    """Runs a page's `sh` blocks, and returns what they print.

    A block of C++ or JSON is saved first, under the name in its opening comment.
    """
    blocks = re.findall(r"```(\w+)\n(.*?)```", (REPOSITORY / "docs" / page).read_text(), re.DOTALL)
    for _, text in blocks:
        if named := re.match(r"// (\S+)\n", text):
            (uniqbench.folder / named[1]).write_text(text)
    (uniqbench.folder / "build").symlink_to(Path(uniqbench.path).parent)
    script = "".join(text for kind, text in blocks if kind == "sh")
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=uniqbench.folder,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_guide_to_sweeps_works(uniqbench, monkeypatch):
    monkeypatch.setenv("UNIQBENCH_PYTHON", sys.executable)  # It has Matplotlib.
    assert "Overall: time against the fastest" in follow(uniqbench, "guides/run-a-sweep.md")
    assert (uniqbench.folder / "my-run/report.html").exists()
    assert (uniqbench.folder / "my-run.csv").exists()
    assert (uniqbench.folder / "figure.pdf").exists()


def test_the_guide_to_choosing_works(uniqbench):
    assert follow(uniqbench, "guides/choose-a-backend.md").startswith("Use ")
    assert (uniqbench.folder / "ids/report.html").exists()


def test_the_guide_to_cpp_prints_what_it_shows(uniqbench):
    page = "guides/call-from-cpp.md"
    shown = re.findall(r"```text\n(.*?)```", (REPOSITORY / "docs" / page).read_text(), re.DOTALL)
    assert follow(uniqbench, page) == "".join(shown)


def test_the_example_of_a_policy_works(uniqbench):
    printed = follow(uniqbench, "policies.md")
    rule = (uniqbench.folder / "ids.policy").read_text().split()[-1]
    assert printed.endswith(f"\n{rule} found 10000 ids\n")
