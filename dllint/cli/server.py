"""dllint server"""

import argparse
from importlib.util import find_spec

from dllint.base.errors import DllintError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="has no effect; some clients pass it")


def run(arguments: argparse.Namespace) -> int:
    if find_spec("pygls") is None:
        raise DllintError(
            "the language server needs the extra dllint[lsp]; "
            "install it from dllint's source folder with: pip install '.[lsp]'"
        )
    from dllint.server.protocol import create_server

    create_server().start_io()
    return 0
