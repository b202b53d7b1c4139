"""Each planted fault is caught and named, and costs only its own cell."""

import re
import shlex

import pytest

FAULTS = {
    "wrong_order": ("wrong", r"(values|counts)\[\d+\]: expected \d+, got \d+"),
    "count_off_by_one": ("wrong", r"counts\[\d+\]: expected \d+, got \d+"),
    "later_first_index": ("wrong", r"first_index\[\d+\]: expected \d+, got \d+"),
    "write_past_end": ("wrong", r"values: wrote past the end"),
    "device_past_end": ("wrong", r"values: wrote past the end"),
    "unwritten_output": ("wrong", r"counts\[0\]: expected \d+, got"),
    "changed_input": ("wrong", r"input\[0\] was changed"),
    "stale_workspace": ("wrong", r"counts\[\d+\]"),
    "crash": ("crashed", r"signal 11"),
    "throws": ("crashed", r"it threw: .*no luck"),
    "exits": ("crashed", r"exited with code 0"),
    "hang": ("timeout", r"no answer within the limit of 2 s"),
}
REQUEST = {"outputs": ["inverse", "counts", "first_index"], "allocation": "reused"}


def repeat_command(text):
    return shlex.split(re.search(r"repeat: (.*)", text)[1])[1:]


@pytest.mark.parametrize("fault", FAULTS)
def test_run_names_the_fault_and_gives_it_no_time(planted, fault):
    status, reason = FAULTS[fault]
    done, (good, bad) = planted.sweep(
        REQUEST, backends=["flat_hash", fault], timeout_seconds=2, code=1
    )
    assert (good["status"], len(good["samples_ns"])) == ("ok", 5)
    assert bad["status"] == status
    assert re.search(reason, bad["reason"])
    assert (bad["samples_ns"], bad["median_ns"]) == ([], None)
    assert f"{status}: {fault} on" in done.stdout
    assert "\x1b" not in done.stdout
    assert re.search(reason, planted(*repeat_command(done.stdout), code=1).stdout)


@pytest.mark.parametrize("fault", [name for name in FAULTS if name != "hang"])
def test_verify_names_the_fault(planted, fault):
    status, reason = FAULTS[fault]
    text = planted("verify", "--backend", fault, code=1).stdout
    assert f"FAILED: {status}" in text
    assert re.search(reason, text)


def test_verify_goes_on_after_a_failure_and_reports_each_kind_once(planted):
    cases = ["--case", "first-example", "--case", "sorted-example", "--case", "nans"]
    text = planted("verify", "--backend", "three_faults", *cases, code=1).stdout
    assert re.findall(r"FAILED: (\w+)\n +([a-z_]+)", text) == [
        ("wrong", "counts"),
        ("crashed", "the"),
        ("wrong", "first_index"),
    ]


def test_verify_outlasts_a_hang(planted):
    done = planted("verify", "--backend", "hang", "--timeout", "0.3", "--case", "nans", code=1)
    assert "FAILED: timeout" in done.stdout


def test_verify_shrinks_a_failure_and_repeats_it(planted):
    text = planted("verify", "--backend", "wrong_on_one_key", code=1).stdout
    assert re.search(r"smallest input: float16 \[0.000757[0-9]*\]\n", text)
    assert "request: sorted order, counts," in text
    assert planted(*repeat_command(text), code=1).stdout == text


def test_the_answer_is_checked_again_after_the_timed_calls(planted):
    _, (cell,) = planted.sweep(backends="wrong_once_warm", round_seconds=0.02, code=1)
    assert cell["reason"].endswith("after the timed calls")
    assert cell["samples_ns"] == []


@pytest.mark.parametrize("backend", ["lazy_from_2", "lazy_from_3"])
def test_a_long_timed_call_cannot_inherit_an_earlier_answer(planted, backend):
    _, (cell,) = planted.sweep({"allocation": "reused"}, backends=backend, code=1)
    assert (cell["status"], cell["reason"][:9]) == ("wrong", "counts[0]")


def test_the_buffers_of_the_timed_calls_are_checked_too(planted):
    _, (cell,) = planted.sweep(backends="wrong_unless_poisoned", code=1)
    assert cell["reason"].endswith("in the buffers of a timed call")


def test_a_backend_over_the_memory_limit_is_out_of_memory(planted):
    _, cells = planted.sweep(backends=["flat_hash", "hog"], memory_limit="400MiB", code=1)
    assert [cell["status"] for cell in cells] == ["ok", "out_of_memory"]
    assert "over the limit of 400 MiB" in cells[1]["reason"]


def test_declining_is_no_finding(planted):
    done, cells = planted.sweep({"order": ["first", "sorted"]}, backends=["flat_hash", "picky"])
    assert [cell["status"] for cell in cells] == ["ok", "unsupported"] * 2
    assert done.stdout.count("it takes only int32") == 1
    flags = ["--backend", "picky", "--case", "nans"]
    assert "it takes only int32" in planted("verify", *flags, "--backend", "flat_hash").stdout
    assert "nothing was checked" in planted("verify", *flags, code=2).stderr


def test_what_a_backend_prints_stays_out_of_the_results(planted):
    done, _ = planted.sweep(backends="chatty")
    assert "chatter" in done.stderr
    assert "chatter" not in done.stdout
