"""dllint server"""

import argparse
import os
from importlib.util import find_spec

from dllint.base.errors import DllintError
from dllint.cli.common import add_plugins_flag, add_target_flags
from dllint.facts import releases
from dllint.settings.loading import load_settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="has no effect; some clients pass it")
    add_target_flags(parser)
    add_plugins_flag(parser)
    parser.add_argument("--baseline", metavar="FILE", help="hide the findings that this file holds")


def run(arguments: argparse.Namespace) -> int:
    if find_spec("pygls") is None:
        raise DllintError(
            "the language server needs the extra dllint[lsp]; "
            "install it from dllint's source folder with: pip install '.[lsp]'"
        )
    from dllint.server.protocol import create_server

    names = ("target", "expect_layout", "baseline", "allow_plugins")
    flags = {name: getattr(arguments, name) for name in names}
    # The newest release, since the settings that choose one come with each file.
    load_settings(os.devnull, mlir_version=releases.NEWEST, **flags)
    server = create_server(flags)
    server.start_io()
    return server.exit_code
