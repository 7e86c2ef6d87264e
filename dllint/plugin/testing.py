"""Runs the examples in the docstrings of a project's rules, under pytest."""

import os
import re
from collections.abc import Callable

import pytest

from dllint.api import check_text
from dllint.check import registry
from dllint.settings.loading import load_settings

__all__ = ["examples"]
_BLOCK = r"(?ms)^```(mlir|fir|cir|llvm|ll)\n(.*?)^```"


def examples(config: str | os.PathLike[str] | None = None) -> Callable[[str], None]:
    """Return a test for each rule of the plugins in some settings: `test_rules = examples()`.

    The examples after the heading `Use instead` must not have the rule's finding, and those before
    it must. Without the heading, the first must. None may have a finding of the group `verifier`.
    """
    loaded = load_settings(config, allow_plugins=True)
    if not loaded.plugin_rules:
        raise ValueError(f"{loaded.origin or 'the default settings'}: no plugins are named")

    @pytest.mark.parametrize("name", loaded.plugin_rules)
    def test(name: str) -> None:
        page = registry.load(name, loaded.plugin_rules).page
        blocks = list(re.finditer(_BLOCK, page))
        heading = re.search(r"(?m)^#+ Use instead", page)
        bad = (
            [block for block in blocks if block.start() < heading.start()]
            if heading
            else blocks[:1]
        )
        if not bad:
            pytest.fail(f"the docstring of {name} has no example of its finding", pytrace=False)
        settings = load_settings(
            loaded.origin, select=[name, "verifier"], no_baseline=True, allow_plugins=True
        )
        settings.per_file_ignores = {}
        for number, block in enumerate(blocks, 1):
            suffix = block[1].replace("llvm", "ll")
            found = check_text(block[2], f"example.{suffix}", settings=settings)
            if {diagnostic.rule for diagnostic in found} != ({name} if block in bad else set()):
                wanted = f"{name} alone" if block in bad else "no finding"
                listed = "\n".join(map(str, found)) or "no finding"
                message = f"example {number} of {name} should give {wanted}, but gave:\n{listed}"
                pytest.fail(message, pytrace=False)

    return test
