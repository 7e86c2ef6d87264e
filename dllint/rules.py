"""Makes the checkout's top-level rules/ importable as `dllint.rules`.

An installed copy has a real `dllint/rules/` package, which Python prefers to this module.
"""

import os

__path__ = [os.path.join(os.path.dirname(os.path.dirname(__file__)), "rules")]
