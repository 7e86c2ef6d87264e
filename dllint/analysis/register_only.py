"""Tells the structs that lowering makes just to pass values around, whose layout is no matter.

Memref descriptors, multiple results and overflow flags stay in registers. The arguments of
`gpu.printf` are laid out only after the target is known.
"""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from dllint.base.source import Span
from dllint.scan import scanning

if TYPE_CHECKING:
    from dllint.model.body import Body

# The ops that tell whether a struct mentioned after them is in memory or just a value.
_TELLING_OP = (
    rb"llvm\.(?<![!#]llvm\.)(?:(?P<memory>alloca|getelementptr|load|store|mlir\.global|byval|byref|sret)"
    rb"|(?P<value>insertvalue|extractvalue)|call|return|func|br|cond_br|mlir\.|intr\.|cmpxchg)"
)


class Transience:
    def __init__(self, body: "Body", struct_pattern: re.Pattern[bytes]) -> None:
        self.body, self.data, self._struct_pattern = body, body.data, struct_pattern
        self._verdicts: dict[bytes, bool] = {}

    def covers(self, mention: Span) -> bool:
        text = self.data[mention.start : mention.end]
        if text not in self._verdicts:
            self._verdicts[text] = text in self._printf_packs or self._stays_in_registers(text)
        return self._verdicts[text]

    def _stays_in_registers(self, text: bytes) -> bool:
        if not self.body.has(b"llvm.insertvalue") and not self.body.has(b"llvm.extractvalue"):
            return False
        telling, is_taken_apart = re.compile(_TELLING_OP), False
        for span in self.body.ranges:
            previous, kind = span.start, None
            for mention in re.compile(re.escape(text)).finditer(self.data, *span):
                start = max(previous, mention.start() - scanning.LONGEST_OP)
                for op in telling.finditer(self.data, start, mention.start()):
                    kind = op.lastgroup
                if kind == "memory":
                    return False
                previous, is_taken_apart = mention.end(), is_taken_apart or kind == "value"
        return is_taken_apart

    @cached_property
    def _printf_packs(self) -> set[bytes]:
        packs = set()
        for call in self.body.search(rb"@vprintf(?<!func @vprintf)"):
            alloca = self.data.rfind(b"llvm.alloca", 0, call.start())
            if alloca >= 0 and (
                pack := self._struct_pattern.search(self.data, alloca, call.start())
            ):
                packs.add(b"!llvm." + pack[0])
        return packs
