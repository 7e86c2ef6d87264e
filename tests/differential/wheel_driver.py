"""Asks the MLIR inside a wheel: WHEEL_PYTHON wheel_driver.py MODE < JSON list > JSON list.

No mlir-opt newer than 22 is packaged, so these stand in: jaxlib's wheel for 23, IREE's for 24.
Neither has the query pass, so the C++ functions are called by their addresses. For Linux x86-64.
"""

import ctypes
import functools
import importlib
import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

SITE = Path(sysconfig.get_path("purelib"))
IS_IREE = (SITE / "iree").is_dir()
PACKAGE = "iree.compiler" if IS_IREE else "jaxlib.mlir"
LIBRARY = "iree/compiler/_mlir_libs/libIREECompiler.so" if IS_IREE else "jaxlib/libjax_common.so"
WORD = ctypes.c_size_t


class TwoWords(ctypes.Structure):
    """A TypeSize or an optional number, or one number and an unset register."""

    _fields_ = (("number", WORD), ("flag", WORD))


@functools.cache
def addresses():
    path = SITE / LIBRARY
    loaded_at = WORD.from_address(ctypes.CDLL(path)._handle).value
    listing = subprocess.check_output(["nm", "--defined-only", path], text=True)
    rows = (line.split() for line in listing.splitlines() if "Layout" in line or "Triple" in line)
    return {name: loaded_at + int(offset, 16) for offset, _, name in rows}


def call(prefix, *arguments):
    name = min((name for name in addresses() if name.startswith(prefix)), key=len)
    signature = ctypes.PYFUNCTYPE(TwoWords, *[ctypes.c_void_p] * len(arguments))
    return signature(addresses()[name])(*arguments)


def address_of(binding):
    api, capsule = ctypes.pythonapi, ctypes.py_object(binding._CAPIPtr)
    api.PyCapsule_GetName.restype = ctypes.c_char_p
    api.PyCapsule_GetPointer.restype = ctypes.c_void_p
    return api.PyCapsule_GetPointer(capsule, api.PyCapsule_GetName(capsule))


@functools.cache
def parser():
    """Parses in a context that loads dialects on demand, as mlir-opt's does."""
    ir, libs, passes = (
        importlib.import_module(f"{PACKAGE}.{name}") for name in ("ir", "_mlir_libs", "passmanager")
    )
    context = ir.Context.__base__()
    registry = libs.get_dialect_registry()
    if not IS_IREE:
        importlib.import_module(f"{libs.__name__}._jax_mlir_ext").register_dialects(registry)
        importlib.import_module(f"{libs.__name__}._mlirGPUPasses")
    context.append_dialect_registry(registry)
    context.enable_multithreading(False)
    context.allow_unregistered_dialects = True
    # Neither wheel registers DLTI, but this pass loads it.
    loading = passes.PassManager.parse("builtin.module(gpu-kernel-outlining)", context)
    loading.run(ir.Module.parse("", context).operation)
    return lambda text: ir.Module.parse(text, context)


def verdict(text):
    """Parsing verifies. A child does it, since it may crash."""
    child = os.fork()
    if not child:
        try:
            parser()(text)
        except Exception:
            os._exit(1)
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {0: "accept", 1: "reject"}.get(code, "crash")


def sizes(text):
    """For the result type of each op in the innermost block, what the query pass would give."""
    module = parser()(text)
    block, answers = module.body, []
    while block.operations[0].regions:
        block = block.operations[0].regions[0].blocks[0]
    for op in block.operations:
        if op.results:
            layout, type_ = (WORD * 256)(), address_of(op.results[0].type)
            call("_ZN4mlir10DataLayout7closest", layout, address_of(op.operation))
            names = "SizeInBits", "Size", "ABIAlignment", "PreferredAlignment", "IndexBitwidth"
            *found, index = (
                call(f"_ZNK4mlir10DataLayout{len(name) + 7}getType{name}E", layout, type_)
                for name in names
            )
            numbers = [each.number for each in found]
            answers.append([*numbers, index.number * (index.flag & 1), bool(found[0].flag & 1)])
    return answers


def layout(triple_and_abi):
    """`Triple::computeDataLayout`. Empty for an architecture that this LLVM lacks."""
    name, abi = (ctypes.create_string_buffer(each.encode()) for each in triple_and_abi)
    # A Twine has two children of two words each, then their kinds: a C string, and empty.
    twine = (WORD * 5)(ctypes.addressof(name), 0, 0, 0, 0x0103)
    triple, string = (WORD * 32)(), (WORD * 4)()
    call("_ZN4llvm6TripleC1ERKNS_5TwineE", triple, twine)
    call("_ZNK4llvm6Triple17computeDataLayout", string, triple, abi, len(abi.value))
    return ctypes.string_at(string[0], string[1]).decode()


if __name__ == "__main__":
    parser()
    ask = {"verdict": verdict, "sizes": sizes, "layout": layout}[sys.argv[1]]
    json.dump([ask(each) for each in json.load(sys.stdin)], sys.stdout)
