"""The checks that the build and CI make of the project itself."""

import pytest
from conftest import REPOSITORY, Program

LAYERED_PROJECT = f"""cmake_minimum_required(VERSION 3.25)
project(layered NONE)
include("{REPOSITORY}/cmake/Layers.cmake")
add_custom_target(program ALL)
enforce_layers(layers BEFORE program FOLDERS top bottom)
"""


def build_with_include(folder, source, header, code):
    """Builds a project of two layers, in which `source` includes `header`."""
    (folder / "CMakeLists.txt").write_text(LAYERED_PROJECT)
    (folder / source).parent.mkdir(parents=True)
    (folder / source).write_text(f'#include <sys/types.h>\n\n#include "{header}"\n')
    cmake = Program("cmake", folder)
    cmake("-S", ".", "-B", "build", "-G", "Ninja")
    return " ".join(cmake("--build", "build", code=code).stdout.split())


@pytest.mark.parametrize("header", ["bottom/b.hpp", "top/b.hpp", "uniq/unique.hpp"])
def test_a_folder_may_include_itself_a_lower_one_and_the_public_headers(tmp_path, header):
    assert "Checking the direction" in build_with_include(tmp_path, "top/a.cpp", header, code=0)


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("bottom/a.cpp", "top/b.hpp"),
        ("bottom/nested/a.hpp", "top/nested/b.hpp"),
        ("bottom/a.cpp", "../top/b.hpp"),
        ("top/a.cu", "unlisted/b.hpp"),
    ],
)
def test_an_include_that_does_not_go_down_fails_the_build(tmp_path, source, header):
    assert f"{source} includes {header}" in build_with_include(tmp_path, source, header, code=1)


@pytest.mark.parametrize(
    "skip",
    [
        "SKIPPED [2] harness/tests/test_a.py:7: {}\n",
        "[ RUN      ] A.B\n/tests/a_test.cpp:7: Skipped\n{}\n[  SKIPPED ] A.B (0 ms)\n",
    ],
    ids=["pytest", "GoogleTest"],
)
def test_only_a_skip_for_an_accepted_reason_passes_in_ci(tmp_path, skip):
    check = Program(REPOSITORY / "scripts/dev/check-skips", tmp_path)
    (tmp_path / "log").write_text(skip.format("it takes no rows"))
    check("log")
    (tmp_path / "log").write_text(skip.format("it takes no rows") + skip.format("there is no nvcc"))
    assert check("log", code=1).stderr.endswith(":7: there is no nvcc\n")
