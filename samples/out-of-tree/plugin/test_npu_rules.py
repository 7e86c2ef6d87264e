from pathlib import Path

from dllint.plugin.testing import examples

test_rules = examples(Path(__file__).with_name("dllint.toml"))
