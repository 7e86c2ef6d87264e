"""Gets the members of a link ready, and reads them again when a finding needs details."""

import os
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache

from dllint.base.cache import Cache
from dllint.base.errors import DllintError
from dllint.base.source import Span
from dllint.check.engine import Borrowed, Linked, is_whole_module
from dllint.check.results import FileResult, check_data
from dllint.check.source_places import SourcePlaces
from dllint.facts.llvm.layout import LlvmLayout
from dllint.inputs.files import is_blank
from dllint.inputs.members import is_compiled
from dllint.inputs.units import units_of
from dllint.layout.document import Document
from dllint.layout.history import History
from dllint.layout.reading import read_document
from dllint.layout.resolver import usual_host_layout
from dllint.lint.findings import Finding
from dllint.memory.accesses import Site
from dllint.memory.link.code import ModuleCode, modules_in
from dllint.memory.link.lowering import C_INTERFACE
from dllint.memory.link.modules import summarise
from dllint.memory.link.summary import Module
from dllint.settings.config import Settings
from dllint.syntax.word_search import WordSearch

_MOST_OPEN_FILES = 4
_MOST_COMPILERS = 8


def _usual_layout(modules: list[Module]) -> tuple[LlvmLayout | None, Module | None]:
    """Return the layout that most modules state, else that of their target, and one that has it."""
    stating = [module for module in modules if module.layout and module.layout.stated]
    for layout, _ in Counter(module.layout for module in stating).most_common(1):
        having = (module for module in stating if module.layout == layout)
        return layout, max(having, key=lambda module: bool(module.triple))
    if targeted := next((module for module in modules if module.target_layout), None):
        return targeted.target_layout, targeted
    # Without any layout a descriptor has no certain size, and so could not be compared.
    has_kernel = any(
        name.startswith(C_INTERFACE) for module in modules for name in module.functions
    )
    return (usual_host_layout() if has_kernel else None), None


class Members:
    """The files of a run's programs, each with its result so far."""

    def __init__(self, settings: Settings, read: Callable[[str], bytes]) -> None:
        self._settings, self._read = settings, read
        self.results: dict[str, FileResult] = {}
        self.borrowed: dict[str, Borrowed] = {}
        # For each C or C++ file, its IR, compressed, and the headers that it includes.
        self._compiled: dict[str, tuple[bytes, dict[str, str]]] = {}
        self._modules_of = lru_cache(_MOST_OPEN_FILES)(self._read_modules)
        self._places_of = lru_cache(_MOST_OPEN_FILES)(self._read_places)

    def compile(self, paths: list[str]) -> None:
        """Compile the C and C++ files among some, for the target that the other members have."""
        if not (
            sources := [
                path for path in paths if is_compiled(path) and not self.results[path].failures
            ]
        ):
            return
        from concurrent.futures import ThreadPoolExecutor

        from dllint.inputs.clang import Compilation, compile_source

        triples = Counter(
            module.triple for result in self.results.values() for module in result.modules
        )
        usual = next((triple for triple, _ in triples.most_common() if triple), None)

        def compiled(path: str) -> Compilation | DllintError:
            triple = self._settings.declared_for(path)[0] or usual
            try:
                if is_blank(source := self._read(path)):
                    return DllintError("it is empty, so it cannot be linked")
                return compile_source(path, source, triple, self._settings.cflags)
            except DllintError as error:
                return error

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_COMPILERS)) as pool:
            for path, outcome in zip(sources, pool.map(compiled, sources), strict=True):
                if isinstance(outcome, DllintError):
                    self.results[path].failures += outcome.args
                    continue
                self._compiled[path] = zlib.compress(outcome.ir, 1), outcome.headers
                with Cache():
                    for document in self._documents(path):
                        self.results[path].modules += summarise(document, path)

    def lend_layout(self, paths: list[str]) -> None:
        """Check each module that has no layout again, under the one that most partners have."""
        modules = [module for path in paths for module in self.results[path].modules]
        layout, lender = _usual_layout(modules)
        if layout is None:
            return
        triple, architecture = (lender.triple, lender.architecture) if lender else ("", None)
        for path in paths:
            alone = self.results[path]
            offsets = [
                module.site.span.start
                for module in alone.modules
                if module.is_bare or (module.layout and not module.layout.stated)
                if module.architecture in (None, architecture)
            ]
            if offsets and not alone.failures:
                self.borrowed[path] = Borrowed(layout, triple or None, offsets)
                linked = Linked(is_partial=alone.is_partial, borrowed=self.borrowed[path])
                self.results[path] = check_data(self._read(path), path, self._settings, linked)
                self.results[path].fixes = alone.fixes

    def open(self, module: Module) -> ModuleCode:
        """Return the code of a module. Raises `DllintError` if its file has changed meanwhile."""
        code = self._modules_of(module.site.path or "").get(module.site)
        if code is None:
            raise DllintError(f"{module.site.path} changed while it was being checked")
        return code

    def _read_modules(self, path: str) -> dict[Site, ModuleCode]:
        codes = (code for document in self._documents(path) for code in modules_in(document, path))
        return {code.site: code for code in codes}

    def _documents(self, path: str) -> Iterator[Document]:
        """Yield the units of a member's IR as its summary saw them."""
        if path in self._compiled:
            data, name = zlib.decompress(self._compiled[path][0]), "compiled.ll"
        else:
            data, name = self._read(path), self._settings.in_own_tree(path)
        borrowed = self.borrowed.get(path)
        for unit in filter(is_whole_module, units_of(WordSearch(data), name)):
            document = read_document(unit, path, self._settings, History())
            is_borrowing = borrowed and borrowed.is_for(unit)
            yield document.linked_with(*borrowed[:2]) if borrowed and is_borrowing else document

    def in_sources(self, finding: Finding) -> Finding:
        """Return a finding with each place in a compiled file's IR moved to its own text."""
        notes = [
            note._replace(location=self._in_source(note.path, note.location))
            for note in finding.notes
        ]
        return finding._replace(
            location=self._in_source(finding.path, finding.location), notes=notes
        )

    def offset_in_source(self, path: str | None, offset: int | None) -> int | None:
        """Return an offset into a member's IR as one into the file that the user named."""
        return None if offset is None else self._in_source(path, Span(offset, offset)).start

    def _in_source(self, path: str | None, span: Span) -> Span:
        return self._places_of(path).of(span) if path in self._compiled else span

    def _read_places(self, path: str) -> SourcePlaces:
        (code,) = self._modules_of(path).values()
        return SourcePlaces(code, self._read(path), self._compiled[path][1])
