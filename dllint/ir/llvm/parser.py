"""Reads the tokens of one instruction, function or global of LLVM IR."""

import re

from dllint.base.arithmetic import as_signed
from dllint.ir.formats import OpParser
from dllint.ir.llvm.table import FLAGS, FORMATS, OPCODES
from dllint.ir.mlir.table import CONVENTION
from dllint.ir.templates import Operand, Signature, UnreadableOp

_TYPE = re.compile(
    rb"[%<\[{].+|[ib]\d+|ptr|void|half|b?float|double|(?:x86_|ppc_)?fp\d+|x86_[am]mx|token|label"
    rb"|metadata|target",
    re.S,
)
_INTEGER = re.compile(rb"-?\d{1,40}|true|false")
_PLAIN_CONSTANT = re.compile(
    rb"null|undef|poison|zeroinitializer|none|[-+]?[\d.]\S*|[usf]0x\w+|-inf|-[qs]?nan"
)
_ADDRESSES = (b"getelementptr", b"bitcast", b"addrspacecast", b"ptrtoint")
_WITH_GROUP = (b"blockaddress", b"splat", b"ptrauth")
_OF_A_FUNCTION = (b"dso_local_equivalent", b"no_cfi")
_WITH_CONSTANT = (b"personality", b"prefix", b"prologue")
# The attributes of an argument or a result that say what it points to, or where it goes.
_KEPT_ATTRIBUTES = frozenset(
    b"""
    align alignstack byval byref sret inalloca preallocated signext zeroext inreg noundef nest
    swiftself swifterror swiftasync
    """.split()
)
_NO_ATTRIBUTES = {*OPCODES, *_WITH_GROUP, *_OF_A_FUNCTION, b"asm", b"c", b"to", b"true", b"false"}
_DEEPEST_EXPRESSION = 32


class LlvmParser(OpParser):
    """Has a method for each `$name` of the table."""

    depth = 0  # of constant expressions

    # Types and values.

    def type_text(self) -> bytes:
        """Take a type, and return its text."""
        start = self.at
        if not _TYPE.fullmatch(self.take()):
            raise UnreadableOp
        while self.takes(b"*", b"addrspace") or self.group():
            pass
        return b" ".join(self.tokens[start : self.at])

    def second_operand(self) -> bool:
        """Take the second value of an instruction such as `add`, which has the first one's type."""
        signature = self.signature
        signature.result_types = signature.operand_types[:]
        signature.operand_types.append(signature.operand_types[0])
        signature.operands.append(self._value(signature.operand_types[0]))
        return True

    def operand(self) -> bool:
        """Take a type and a value, as the next operand."""
        type_ = self.type_text()
        self.signature.operand_types.append(type_)
        self.signature.operands.append(self._value(type_))
        return True

    def _value(self, type_: bytes) -> Operand:
        """Take a value. Return its slot, its op if it is an integer or an address, or else None."""
        if (slot := self.slot(b"%")) is not None:
            return slot
        self.takes(b"+")  # From LLVM 23, a float may be `+inf`, `+qnan` or `+snan(0x1)`.
        token = self.take()
        if re.fullmatch(rb"-?(?:inf|[qs]?nan)", token):
            self.group()
            return None
        if token[:1] == b"@" or _INTEGER.fullmatch(token):
            constant = Signature(
                "llvm.mlir.addressof" if token[:1] == b"@" else "llvm.mlir.constant"
            )
            constant.result_types, constant.is_inline = [type_], True
            if token[:1] == b"@":
                constant.symbol = token[1:]
            else:
                constant.attributes["value"] = _typed(token, type_)
            return constant
        if token in OPCODES:
            return self._expression(token)
        if token in _OF_A_FUNCTION or token == b"c" or token in _WITH_GROUP:
            self.take()
        elif token == b"asm":
            self.follow("{ sideeffect|alignstack|inteldialect|unwind }* $string , $string")
        elif not (token[:1] in b"<[{" and len(token) > 1) and not _PLAIN_CONSTANT.fullmatch(token):
            raise UnreadableOp
        return None

    def _expression(self, opcode: bytes) -> Signature | None:
        """Take a constant expression. Return its op if it is an address, and otherwise None."""
        self.follow(FLAGS)
        if opcode in (b"icmp", b"fcmp"):
            self.take()
        if opcode not in _ADDRESSES or self.depth > _DEEPEST_EXPRESSION:
            self.follow("$group")
            return None
        inner, (name, format_) = self.inside(b"("), FORMATS[opcode]
        inner.signature, inner.depth = Signature(name), self.depth + 1
        inner.signature.is_inline = True
        inner.follow(f"{format_} $end")
        return inner.signature

    def flag_range(self) -> bool:
        return self.tokens[self.at - 1] == b"inrange" and self.group()

    def keyword(self) -> bool:
        return self.take()[:1].isalpha()

    def block(self) -> bool:
        return self.slot(b"%") is not None

    def attachments(self) -> bool:
        """Skip any metadata of the form `, !name !1`."""
        while True:
            start = self.at
            self.takes(b",")
            if self.peek()[:1] != b"!":
                self.at = start
                return True
            self.take()
            self.takes(b"distinct")
            if (node := self.take())[:1] != b"!":
                raise UnreadableOp
            self.group("{" if node == b"!" else "(")  # After `!7`, a brace opens a function's body.

    def end(self) -> bool:
        return not self.peek()

    # The parts of instructions.

    def count(self) -> bool:
        """Take the number of an alloca's elements, which is 1 if it is left out."""
        if self.peek() == b"," and _TYPE.fullmatch(self.tokens[self.at + 1]):
            return self.takes(b",") and self.operand()
        return self.over(b"i32 1").operand()

    def alloca_space(self) -> bool:
        """Take an alloca's address space, which gives the type of its result."""
        start = self.at
        self.follow("{ , addrspace $group } { , align $number:alignment }")
        space = self.tokens[start + 1 : start + 3] if self.at > start else []
        self.signature.result_types = [b" ".join([b"ptr", *space])]
        return True

    def base(self) -> bool:
        self.operand()
        self.signature.result_types = self.signature.operand_types[:]
        return True

    def index(self) -> bool:
        """Take one index of a GEP."""
        self.takes(b"inrange")
        if self.peek()[:1] == b"!":
            return False
        signature, type_ = self.signature, self.type_text()
        if type_[1:].isdigit() and self.peek().lstrip(b"-").isdigit() and len(self.peek()) < 40:
            signature.indices.append(as_signed(int(self.take()), int(type_[1:])))
            return True
        if type_[:1] == b"<" and signature.result_types[0][:1] != b"<":  # a vector of addresses
            lanes = type_.rpartition(b"x")[0]
            signature.result_types = [b"%sx %s>" % (lanes, signature.result_types[0])]
        signature.indices.append(None)
        signature.operand_types.append(type_)
        signature.operands.append(self._value(type_))
        return True

    def position(self) -> bool:
        """Take one index of an `extractvalue` or an `insertvalue`."""
        if not self.peek().isdigit() or len(self.peek()) > 20:
            return False
        self.signature.indices.append(int(self.take()))
        return True

    # Functions and calls.

    def return_type(self) -> bool:
        """Take the flags, the convention, the attributes and the type of a result.

        A call may state the function's whole type there.
        """
        self.signature.returned = self._attributes()
        start = self.at
        self.type_text()
        last = self.tokens[self.at - 1]
        is_function = last[:1] == b"(" and self.tokens[self.at - 2] not in (b"addrspace", b"target")
        if is_function and b"..." in last:
            self.signature.named_count = self.grammar.tokens_of(last[1:-1]).count(b",")
        type_ = b" ".join(self.tokens[start : self.at - is_function])
        self.signature.result_types = [] if type_ == b"void" else [type_]
        return True

    def callee(self) -> bool:
        """Take the symbol of a function, or the pointer of an indirect call."""
        if self.peek()[:1] == b"@":
            self.signature.symbol = self.take()[1:]
        else:
            self.signature.operand_types.append(b"ptr")
            self.signature.operands.append(self._value(b"ptr"))
            self.signature.arguments.append({})
        return True

    def arguments(self) -> bool:
        """Take a call's arguments, or a function's parameters, which need no names."""
        inner, signature = self.inside(b"("), self.signature
        for _ in inner.items():
            if inner.takes(b"..."):
                if signature.name == "llvm.func":  # A `musttail` call may end in `...` too.
                    signature.named_count = len(signature.operand_types)
                continue
            type_ = inner.type_text()
            while type_ == b"metadata" and inner.peek() not in (b",", b""):
                inner.take()
            signature.operand_types.append(type_)
            signature.arguments.append(inner._attributes())
            signature.operands.append(None if inner.peek() in b"," else inner._value(type_))
        return True

    def _attributes(self) -> dict[str, bytes]:
        """Take the words up to a type or a value, and return the attributes that matter.

        Unknown words are skipped, since each release adds some.
        """
        found = {}
        while (token := self.peek())[:1].isalpha() or token[:1] == b'"':
            if (
                token in _NO_ATTRIBUTES
                or _TYPE.fullmatch(token)
                or _PLAIN_CONSTANT.fullmatch(token)
            ):
                break
            self.take()
            if self.opens(b"("):
                value = self.take()[1:-1].strip()
            else:
                value = self.take() if token in (b"align", b"cc") or self.takes(b"=") else b""
            if token in _KEPT_ATTRIBUTES:
                found[f"llvm.{token.decode()}"] = value
            elif CONVENTION.fullmatch(token):
                self.signature.attributes["CConv"] = b'"%s%s"' % (token, value)
        return found

    def function_attributes(self) -> bool:
        """Skip the attributes and the other clauses that follow the arguments."""
        while (token := self.peek()) not in (b"", b",", b"to") and token[:1] not in b"[{!":
            if self.takes(*_WITH_CONSTANT):
                self._value(self.type_text())
            else:
                self.take()
        return True

    def header(self) -> bool:
        """Take the header of a function, from the type of its result on."""
        self.follow("$return_type $callee $arguments $function_attributes $attachments")
        self.signature.has_body = self.group("{")
        if not self.signature.has_body:
            self.signature.operands = []
        return self.signature.symbol is not None

    # Globals.

    def space(self) -> bool:
        self.signature.attributes["addr_space"] = self.take()[1:-1].strip()
        return True

    def initial_value(self) -> bool:
        """Take a global's value, unless its linkage says that it is only declared."""
        signature = self.signature
        signature.has_body = signature.attributes.get("linkage") not in (
            b'"external"',
            b'"extern_weak"',
        )
        if signature.has_body:
            self._value(b"")
        return True

    def global_property(self) -> bool:
        """Take one of the clauses after a global's value, such as `align 8`."""
        if self.peek()[:1] == b"!":
            return self.attachments()
        word = self.take()
        if word == b"align":
            return self.number("alignment")
        if word == b"comdat":
            self.signature.attributes["comdat"] = b""
        if word == b"section":
            return self.string("section")
        return word[:1].isalpha() and (self.string() or self.group() or True)


def _typed(literal: bytes, type_: bytes) -> bytes:
    return (
        b"%s : %s" % (literal, type_) if literal[:1] not in b"tf" and type_[:1] == b"i" else literal
    )
