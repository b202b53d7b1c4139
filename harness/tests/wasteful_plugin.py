"""Two plugins, one of which does far more work in one function, and takes three page faults."""

from conftest import build_plugin

START = "const uniq_request* request = call->request;"
RUN = "static const char* run("
#: A symbol that is markup in HTML and in Markdown.
NAME = "<b>waste|*time*</b>"
WASTE = f"""
#include <sys/mman.h>
static void waste(void) __asm__("\\"{NAME}\\"");
static void waste(void) {{
  char* pages = mmap(0, 3 * 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int page = 0; page < 3; ++page) pages[page * 4096] = 1;
  munmap(pages, 3 * 4096);
  for (volatile int i = 0; i < 300000; ++i) {{}}
}}
"""


def explained_ab(uniqbench):
    """Builds both, and returns the words of an `ab` that explains them into the folder `out`."""
    old = build_plugin(uniqbench.folder, name="old.so")
    changes = {RUN: WASTE + RUN, START: START + "waste(); call->scratch(call, 100000);"}
    new = build_plugin(uniqbench.folder, changes, name="new.so")
    config = uniqbench.config({"order": "first"}, backends="auto")
    sides = ["--baseline-plugin", old, "--candidate-plugin", new]
    return ["ab", config, *sides, "--explain", "--out", "out"]
