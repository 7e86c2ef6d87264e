"""The [entries] tables of the settings."""

import random
import re

import pytest

from dllint import DllintError
from tests.helpers import BACK_END, case_count, check, dump, module, nest, rules, settings
from tests.unit.test_own_back_end import hovered, offered


def in_map(entries):
    return module(f"dlti.map = #dlti.map<{entries}>")


def in_device(entries):
    device = f'"N0" = #dlti.target_device_spec<{entries}>'
    return module(f"dlti.target_system_spec = #dlti.target_system_spec<{device}>")


@pytest.fixture
def declare(write):
    return lambda table, key="a.k": write(
        "dllint.toml", f'[entries."{key}"]\n' + table.replace("; ", "\n")
    )


@pytest.mark.parametrize(
    ("table", "good", "bad", "wanted", "meant"),
    [
        ('type = "integer"', "3 : ui8", '"16"', "an integer", "16"),
        ('type = "integer"', "3 : index", "true", "an integer", "1"),
        ('type = "integer"', "-3", "2.0", "an integer", "2"),
        ('type = "integer"; minimum = 1', "1", "0", "an integer of at least 1", None),
        ('type = "integer"; maximum = 2.5', "2", "3", "an integer of at most 2.5", None),
        ("multiple-of = 3", str(2**53 + 1), str(2**53), "a number that is a multiple of 3", None),
        (
            "multiple-of = 0.1",
            "0.3",
            "0x7FC00000 : f32",
            "a number that is a multiple of 0.1",
            None,
        ),
        ("multiple-of = 8", "16", "12", "a number that is a multiple of 8", None),
        ('type = "float"; maximum = 0.1', "0.1 : f32", "0.2", "a float of at most 0.1", None),
        ('type = "float"; one-of = [1, 2]', "2.0 : f16", "2", "1.0 or 2.0", "2.0"),
        ('type = "boolean"', "false", "1", "true or false", "true"),
        ('type = "string"', '"\\FF"', "[1]", "a string", None),
        ('one-of = ["auto", 1]', "1", '"atuo"', '"auto" or 1', '"auto"'),
        ("one-of = [1, 2]", "2", "true", "1 or 2", "1"),
        ("one-of = [128]", "128 : i32", "64 : i32", "128", "128 : i32"),
    ],
)
@pytest.mark.parametrize("place", [in_map, in_device, nest])
def test_values(declare, place, table, good, bad, wanted, meant):
    config = declare(table)
    assert rules(place(f'"a.k" = {good}'), config=config) == []
    (found,) = check(place(f'"a.k" = {bad}'), config=config)
    assert found.message.endswith(f", but must be {wanted}")
    assert (found.fix and found.fix.edits[0].text) == meant


@pytest.mark.parametrize("seed", range(case_count(60)))
def test_a_table_is_refused_or_its_help_ends_the_finding(cli, write, declare, seed):
    rng = random.Random(seed)
    numbers = [-7, -0.5, 0, 0.1, 0.3, 1, 2.5, 3, 8, 100]
    lines = [f"{name} = {rng.choice(numbers)}" for name in ("minimum", "maximum", "multiple-of")]
    kind = rng.choice(["integer", "float"])
    config = declare("; ".join([f'type = "{kind}"', *rng.sample(lines, rng.randint(1, 3))]))
    status, out, err = cli(write("a.mlir", in_map('"a.k" = unit')))
    if status == 2:
        assert 'entries."a.k": ' in err
    else:
        example = re.search(r"such as (.*)", out)[1]
        assert rules(in_map(f'"a.k" = {example}'), config=config) == []


@pytest.mark.parametrize(
    ("key", "table", "message"),
    [
        ("a.k", "minimum = 2; maximum = 1", "the minimum, 2, is above the maximum, 1"),
        ("a.k", 'type = "string"; minimum = 2', "minimum is for numbers"),
        ("a.k", 'type = "integer"; one-of = ["x"]', "one-of has 'x', but the type is integer"),
        ("a.k", "one-of = [1, 9]; maximum = 8", "one-of has 9, but the maximum is 8"),
        ("a.k", "one-of = []", "allows no value"),
        ("a.k", "multiple-of = 0", "must be positive"),
        ("a.k", "multiple-of = 8; minimum = 1; maximum = 7", "no multiple of 8 from 1 to 7"),
        ("a.k", 'minimum = "1"', "minimum: expected a number, found '1'"),
        ("a.k", "minimum = nan", "minimum: expected a number"),
        ("a.k", "one-of = [[1]]", "one-of: expected a number, a string, true or false"),
        ("a.k", "min = 1", "did you mean minimum?"),
        ("dlti.stack_alignment", "one-of = [96]", "96, which is no valid stack_alignment"),
        ("dlti.endianness", 'type = "integer"', "allows no valid endianness"),
        ("dlti.alloca_memory_space", "maximum = -1", "allows no valid alloca_memory_space"),
        ("dlti.stack_align", 'required-in = "spec"', "did you mean dlti.stack_alignment?"),
    ],
)
def test_a_contradictory_table(cli, declare, key, table, message):
    declare(table, key)
    status, out, err = cli(".")
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert f'dllint.toml: entries."{key}"' in err
    assert message in err


def test_a_key_without_quotes(write):
    with pytest.raises(DllintError, match=re.escape('as in [entries."a.k"]')):
        settings(write("dllint.toml", '[entries.a.k]\ntype = "integer"'))


def test_only_an_outermost_spec_needs_a_required_key(declare):
    config = declare('required-in = "spec"; one-of = [4]')
    assert rules(nest('"a.k" = 4', "index = 32") + module(), config=config) == []
    (found,) = check(module(body=nest("index = 32", '"a.k" = 4')), config=config)
    assert (found.message, found.help) == (
        'the spec of module @m0 lacks "a.k", which the settings require',
        'add "a.k" = 4',
    )
    alone = nest("index = 32").replace("@m0", "@m1")
    assert rules(dump(a=nest('"a.k" = 4', "index = 32"), b=alone), config=config) == []


def test_a_misspelt_required_key_is_one_finding(declare):
    assert rules(in_device('"npu.lane" = 4'), config=BACK_END) == ["undeclared-key"]
    assert rules(in_device('"npu.cores" = 4'), config=BACK_END) == ["missing-key", "undeclared-key"]
    config = declare('required-in = "device"', "a.lanes")
    (found,) = check(in_device('"a.lane" = 4'), config=config)
    assert (found.rule, found.fix.edits[0].text) == ("missing-key", '"a.lanes"')


def test_keys_that_are_not_undeclared(write):
    assert rules(nest('"npu.stack_space" = 1, "npux.a" = 1, "other.a" = 1'), config=BACK_END) == []
    assert rules(in_device('"npu.lanes" = 1').replace("N0", "npu.0"), config=BACK_END) == []
    assert rules(in_map('"npu.a" = 1'), config=write("dllint.toml", "[dialects.npu]")) == []


def test_hover_and_completion():
    said = hovered(in_device('"npu.la|nes" = 4'))
    assert "The vector lanes of one core.\nIt must be an integer from 1 to 64." in said
    assert offered(in_device("|"))[:2] == ['"npu.lanes"', '"npu.rounding"']
    assert offered(in_map('"npu.rounding" = |')) == ['"nearest"', '"zero"']
    assert offered(nest('"dlti.stack_alignment" = |')) == ["128"]
