"""A source costs what its layouts cost, whatever lies around them."""

import tracemalloc

import pytest

from dllint.base.cache import Cache
from dllint.inputs.languages import CPP
from dllint.inputs.sources import strings
from dllint.inputs.sources.code import Code
from dllint.inputs.sources.syntax import SYNTAXES
from dllint.inputs.units import units_of
from dllint.syntax.word_search import WordSearch
from tests.helpers import check, marked, rules
from tests.unit.source_forms import RV64, TYPO

ROWS = [
    "0x12, 0x34, 0x56,\n",
    "-1.5f, ",
    '{1, "a, \\"b", {A | B, f(2)}},\n',
    "'\"', /* \" */ 2, // it's\n",
    '"name",\n',
]


@pytest.mark.parametrize("row", ROWS)
def test_a_table_is_not_cut_into_tokens(row):
    def source(rows):
        table = f"T t[] = {{\n{row * rows}}};\n"
        return f'{table}auto a = "{TYPO}";\n{table}'

    small, large = (Code(source(rows).encode(), SYNTAXES[CPP]) for rows in (2000, 20000))
    assert len(large.tokens) < 1.2 * len(small.tokens)
    assert [marked(source(2000), each) for each in check(source(2000), "a.c")] == ["f:64:64"]


@pytest.mark.parametrize("suffix", ["c", "py", "rs", "go"])
def test_a_row_with_a_layout_is_read_with_its_triple(suffix):
    rows = '("riscv64-elf", 0),\n' * 1000
    assert rules(f'a = [\n{rows}("riscv32-elf", "{RV64}"),\n{rows}]', f"a.{suffix}") == [
        "triple-mismatch"
    ]


@pytest.mark.parametrize(
    ("opener", "unit", "closer"), [('R"(', "abc\n", ')"'), ('"', r"\x12", '"')]
)
def test_a_long_literal_takes_a_few_copies_of_memory(opener, unit, closer):
    source = f'auto a = "{TYPO}";\nauto b = {opener}{unit * 100_000}{closer};'
    rules(f'auto a = "{TYPO}";', "a.cpp")  # imports
    tracemalloc.start()
    found = rules(source, "a.cpp")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == ["invalid-layout-string"]
    assert peak < 15 * len(source)


def test_an_unchanged_source_is_lexed_once(monkeypatch):
    lexed, texts_in, cache = [], strings.texts_in, Cache()
    monkeypatch.setattr(strings, "texts_in", lambda *source: lexed.append(1) or texts_in(*source))
    source = f'auto a = "{TYPO}";\n/*{" " * 2**20}*/'
    for text in (source, source, source + "\n"):
        with cache:
            assert len(list(units_of(WordSearch(text.encode()), "a.cpp"))) == 2
    assert len(lexed) == 2
