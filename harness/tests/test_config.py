import codecs
import json
import shutil
import subprocess
import sys

import jsonschema
import pytest
from conftest import REPOSITORY

SCHEMA = json.loads((REPOSITORY / "configs/config.schema.json").read_text())
SHIPPED = sorted(p for p in REPOSITORY.glob("configs/**/*.json") if "schema" not in p.name)
PLAIN = {"dtype": "int32", "size": 100, "distinct": 5}


def second_sweep(**axes):
    sweep = {key: value for key, value in (PLAIN | axes).items() if value is not None}
    return {"sweeps": [PLAIN, sweep]}


# Both the program and the schema refuse these.
BAD = [
    ([], "$: [] is not allowed; expected an object"),
    ({}, "$: 'sweeps' is missing"),
    ({"sweeps": []}, "$.sweeps: [] is not allowed; expected at least one entry"),
    ({"sweep": [PLAIN]}, "$.sweep: unknown key; did you mean 'sweeps'?"),
    (second_sweep() | {"rounds": 4}, "$.rounds: 4 is not allowed; expected a whole number from 5"),
    (second_sweep() | {"seed": -1}, "$.seed: -1 is not allowed"),
    (second_sweep() | {"memory_limit": 12}, "$.memory_limit: 12 is not allowed"),
    (second_sweep(dtpye="int8"), "$.sweeps[1].dtpye: unknown key; did you mean 'dtype'?"),
    (
        second_sweep(dtype=["int8", "flaot32"]),
        "$.sweeps[1].dtype[1]: 'flaot32' is not known; did you mean 'float32'? allowed: bool,",
    ),
    (second_sweep(size=1.5), "$.sweeps[1].size: 1.5 is not allowed; expected a whole number"),
    (second_sweep(size="1000"), '$.sweeps[1].size: "1000" is not allowed'),
    (second_sweep(size=0), "$.sweeps[1].size: 0 is not allowed"),
    (second_sweep(size=None), "$.sweeps[1]: 'size' is missing"),
    (second_sweep(duplicate_ratio=0.5), "exactly one of 'duplicate_ratio' and 'distinct'"),
    (
        second_sweep(distinct=None, duplicate_ratio=50),
        "50 is not allowed; expected a number from 0",
    ),
    (second_sweep(distribution="zipf"), "zipf takes one exponent"),
    (second_sweep(distribution={"zipf": 0}), "zipf takes one exponent"),
    (second_sweep(key_range={"uniform": [1]}), "uniform takes two numbers"),
    (second_sweep(outputs=["count"]), "outputs[0]: 'count' is not known; did you mean 'counts'?"),
    (second_sweep(order=[]), "$.sweeps[1].order: [] is not allowed"),
    (second_sweep(threads=0), "$.sweeps[1].threads: 0 is not allowed"),
    (second_sweep(huge_pages="off"), "expected true or false"),
    (second_sweep(stream="metis"), "$.sweeps[1].dtype: this axis is for generated keys"),
]


def refusal_of(uniqbench, content):
    (uniqbench.folder / "bad.json").write_bytes(content)
    message = uniqbench.refusal("run", "bad.json", "--out", "run")
    assert message.startswith("uniqbench: bad.json: ")
    assert not (uniqbench.folder / "run").exists()
    return message


@pytest.mark.parametrize(("config", "message"), BAD)
def test_a_bad_value_is_named_before_anything_runs(uniqbench, config, message):
    assert message in refusal_of(uniqbench, json.dumps(config).encode())
    assert not jsonschema.Draft7Validator(SCHEMA).is_valid(config)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "parse error at line 1, column 1"),
        (b'{\n"sweeps": [1,]}', "line 2"),
        (b'{"seed": 1, "seed": 2}', 'the key "seed" stands twice'),
        (b"[" * 100_000, "nested over 32 deep"),
        (b'{"backends": "flathash", "sweeps": []}', "did you mean 'flat_hash'?"),
        (b'{"sweeps": [{"input": "gone.npy"}]}', "$.sweeps[0].input: gone.npy: No such file"),
        (json.dumps(second_sweep(size=[9] * 999, distinct=[1] * 999)).encode(), "over 100,000"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_is_named(uniqbench, content, message):
    assert message in refusal_of(uniqbench, content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_comments_and_byte_order_marks_are_accepted(uniqbench, encoding):
    text = f'// why\r\n{{"name": "café", /* what */ "sweeps": [{json.dumps(PLAIN)}]}}'
    (uniqbench.folder / "config.json").write_bytes(codecs.encode(text, encoding))
    assert uniqbench("run", "config.json", "--dry-run").stdout.startswith("café: ")


def test_paths_are_relative_to_the_config(uniqbench):
    uniqbench.config(backends="flat_hash")
    (uniqbench.folder / "elsewhere").mkdir()
    uniqbench.folder /= "elsewhere"
    assert "1 cell can run" in uniqbench("run", "../config.json", "--dry-run").stdout


def test_a_sweep_is_the_product_of_its_axes(uniqbench):
    sweep = {
        "dtype": ["int8", "float16"],
        "size": [1000, 1e4],
        "distinct": [2, "max"],
        "distribution": ["hot", {"zipf": 1.05}],
        "key_range": ["dense", {"strided": 4}],
        "outputs": [[], ["inverse", "counts"], ["first_index"]],
        "threads": [1, "all"],
    }
    config = uniqbench.config(sweep, sweep, backends=["flat_hash"])
    assert "192 cells can run" in uniqbench("run", config, "--dry-run").stdout
    jsonschema.validate(json.loads((uniqbench.folder / config).read_text()), SCHEMA)


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_shipped_configs_are_valid(uniqbench, path):
    jsonschema.validate(json.loads(path.read_text()), SCHEMA)
    if path.stem in ("patterned", "batch"):
        keys = ["--size", "100", "--out", uniqbench.folder / "build/patterned"]
        script = REPOSITORY / "scripts/dev/patterned-keys"
        subprocess.run([sys.executable, script, *keys], check=True)
        path = shutil.copytree(path.parent, uniqbench.folder / "configs/targets") / path.name
    # Unlike a dry run, this reads the whole config whatever memory the machine has.
    assert "the config has no cell" in uniqbench.refusal("run", path, "--cell", "none")


def test_the_schema_has_the_keys_and_names_that_the_program_has(uniqbench):
    def allowed(config):
        message = refusal_of(uniqbench, json.dumps(config).encode())
        return set(message.split("allowed: ")[1].strip().split(", "))

    axes = SCHEMA["definitions"]["sweep"]["properties"]
    assert allowed(second_sweep() | {"workers": "?"}) == set(
        SCHEMA["properties"]["workers"]["enum"]
    )
    assert allowed({"?": 1}) == set(SCHEMA["properties"])
    assert allowed({"sweeps": [{"?": 1}]}) == set(axes)
    for axis in ("dtype", "layout", "order", "nan", "index_type", "allocation", "residency"):
        assert allowed(second_sweep(**{axis: "?"})) == set(SCHEMA["definitions"][axis]["enum"])
