import json

import pytest
from jsonschema import Draft202012Validator

import annealer
from annealer.config.yaml import parse


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(json.dumps(annealer.schema(), allow_nan=False))
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def test_the_examples_are_valid(validator, examples):
    files = sorted(examples.glob("*.yaml"))
    assert files
    assert [file.name for file in files if not validator.is_valid(parse(file.read_text())[0])] == []


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("schedule: logarithmic", True),
        ("schedule: {start: auto, end: 0.1}", True),
        ("acceptance: {type: general, probability: '1 / 2'}", True),
        ("stop: {steps: 1e6, time: 2}", True),
        ("temperatures: {start: 1, end: 2, count: 5}", True),
        ("variants: {cold: {schedule: constant}}", True),
        ("schedule: geometrik", False),
        ("schedule: {type: geometric, colling: 0.1}", False),
        ("schedule: {type: logarithmic, cooling: 0.1}", False),
        ("schedule: {cooling: 2}", False),
        ("stop: {step: 5}", False),
        ("seeds: 1", False),
    ],
)
def test_it_accepts_what_the_commands_do(validator, text, valid):
    assert validator.is_valid(parse(f"problem: potential\n{text}")[0]) == valid
