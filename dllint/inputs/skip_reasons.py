"""The reasons for which files, or parts of them, are not checked. docs/checking.md lists them."""

from dllint.base.skipping import SkipReason

NEGATIVE_TEST = SkipReason(
    "negative-test",
    "negative test",
    "negative tests",
    "it is meant to fail; --report-expected checks it",
    "--report-expected",
)
XFAIL_TEST = SkipReason(
    "xfail-test",
    "XFAIL test",
    "XFAIL tests",
    "it is known to fail everywhere; --report-expected checks it",
    "--report-expected",
)
NEVER_RUN = SkipReason(
    "never-run",
    "test that never runs its code, for the program rules",
    "tests that never run their code, for the program rules",
    "tests of passes break those rules on purpose; --report-expected applies them",
    "--report-expected",
)
BYTECODE = SkipReason(
    "bytecode",
    "file of MLIR bytecode",
    "files of MLIR bytecode",
    "print it as text with mlir-opt, and check that",
)
BITCODE = SkipReason(
    "bitcode",
    "file of LLVM bitcode",
    "files of LLVM bitcode",
    "name the file, or add it to a program, to check it",
)
EMPTY_INPUT = SkipReason(
    "empty-input",
    "input, since standard input is empty",
    "inputs, since standard input is empty",
    "if a compiler should have printed something, see whether it failed",
)
NOT_TEXT = SkipReason(
    "not-text",
    "input that is not UTF-8 text",
    "inputs that are not UTF-8 text",
    "dllint reads MLIR and LLVM IR, as UTF-8 text or as bitcode",
)
