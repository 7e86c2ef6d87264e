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
FOREIGN_PART = SkipReason(
    "foreign-part",
    "part of a split test that is no IR",
    "parts of split tests that are no IR",
    "its name has a suffix other than .mlir, .fir, .cir or .ll",
)
MACHINE_CODE = SkipReason(
    "machine-code",
    "dump of machine code",
    "dumps of machine code",
    "dllint reads only MLIR and LLVM IR",
)
LONE_FUNCTION = SkipReason(
    "lone-function",
    "dump of a function without its module's layout",
    "dumps of functions without their modules' layouts",
    "print with --mlir-print-ir-module-scope, or for LLVM with -print-module-scope",
)
TEMPLATE = SkipReason(
    "template",
    "piece of IR whose layout is not written out",
    "pieces of IR whose layouts are not written out",
    "it has a placeholder or an ellipsis; check the IR that is made from it",
)
UNREAD_OP = SkipReason(
    "unread-op",
    "op that could not be read",
    "ops that could not be read",
    "check its syntax; from another MLIR, print it with --mlir-print-op-generic",
    "--extend-select unread-op",
)
CUT_SHORT = SkipReason(
    "cut-short",
    "function or module that is cut short",
    "functions or modules that are cut short",
    "its text ends inside an op; see whether the compiler that printed it crashed",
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
NO_MODULE = SkipReason(
    "no-module",
    "file with no module to link",
    "files with no module to link",
    "it is source code, a dump or a negative test, or it has no function, global or layout",
    is_of_link=True,
)
NATIVE_OBJECT = SkipReason(
    "native-object",
    "native object",
    "native objects",
    "compile it with clang -flto, which writes bitcode",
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
