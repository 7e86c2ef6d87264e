"""What clang and flang write gives no finding."""

import pytest

from tests.differential.llvm import export, output
from tests.differential.test_conversion import TRIPLES
from tests.helpers import case_count, rules

C_PROGRAM = """
struct mixed { char tag; long long count; double weight; short flags; void *next; };
struct extended { long double value; char unit; };
struct bits { unsigned long low : 3, middle : 20; long long high : 30; _Bool on; };
struct __attribute__((packed)) wire { char kind; int length; };
union either { char text[5]; double number; };
struct outer { struct mixed items[2]; union either choice; float _Complex phase; };
#ifdef __SIZEOF_INT128__
struct wide { char tag; __int128 value; } wide;
#endif
struct outer outer; struct extended extended; struct bits bits; struct wire wire;
long long total(struct mixed *list) {
  struct mixed copy = *list;
  struct extended local = extended;
  return copy.count + outer.items[1].flags + bits.high + wire.length + local.unit;
}
"""
FORTRAN_PROGRAMS = [
    """
    module particles
      type particle
        integer(1) :: kind
        real(8) :: mass
        complex(4) :: phase
        character(3) :: name
      end type
    contains
      real(8) function total(list)
        type(particle) :: list(4), first
        first = list(1)
        total = first%mass + list(2)%mass
      end function
    end module
    """,
    """
    subroutine grow(n)
      type node
        logical(1) :: used
        integer(16) :: key
        real, allocatable :: values(:)
        type(node), pointer :: next
      end type
      type(node) :: head
      allocate(head%values(n))
      head%key = n
    end subroutine
    """,
    """
    subroutine send(count)
      use iso_c_binding
      type, bind(c) :: message
        integer(c_int8_t) :: kind
        integer(c_int64_t) :: length
        type(c_ptr) :: payload
      end type
      type(message), save :: last
      integer(c_int64_t) :: count
      last%length = count
    end subroutine
    """,
]
COMMON_TARGETS = [
    "x86_64-linux-gnu", "i386-linux-gnu", "i686-pc-windows-msvc", "arm64-apple-macosx",
    "armv7-linux-gnueabihf", "riscv32-unknown-elf", "powerpc64-ibm-aix", "s390x-linux-gnu",
    "mips-linux-gnu", "wasm32-wasip1", "nvptx64-nvidia-cuda", "amdgcn-amd-amdhsa", "avr",
]  # fmt: skip


def compiled(triple, source, level="-O0"):
    flags = [f"--target={triple}", level, "-nogpulib", "-S", "-emit-llvm", "-xc", "-o-", "-"]
    return output("clang-22", *flags, text=source)


def imported(llvm_ir, *flags):
    return output("mlir-translate-22", "--import-llvm", *flags, text=llvm_ir)


@pytest.mark.parametrize("triple", [*COMMON_TARGETS, *TRIPLES][: case_count(len(COMMON_TARGETS))])
def test_clang(triple):
    for level in ("-O0", "-O2"):
        llvm_ir = compiled(triple, C_PROGRAM, level)
        assert rules(llvm_ir, "a.ll", select=["all"]) == []
        assert rules(imported(llvm_ir), select=["all"]) == []
    assert rules(imported(llvm_ir, "--mlir-print-op-generic"), select=["all"]) == []


@pytest.mark.parametrize(
    "triple", ["x86_64-linux-gnu", "aarch64-linux-gnu", "powerpc64-ibm-aix", "amdgcn-amd-amdhsa"]
)
def test_flang(triple, tmp_path):
    for program in FORTRAN_PROGRAMS:
        (tmp_path / "a.f90").write_text(program)
        for form, path in (
            ("-emit-hlfir", "a.mlir"),
            ("-emit-fir", "a.fir"),
            ("-emit-llvm", "a.ll"),
        ):
            text = output(
                "flang-22", "-fc1", "-triple", triple, form, "-o", "-", "a.f90", cwd=tmp_path
            )
            assert "layout" in text
            assert rules(text, path, select=["all"]) == []


@pytest.mark.parametrize("form", [[], ["--mlir-print-op-generic", "--mlir-print-debuginfo"]])
@pytest.mark.parametrize(
    ("target", "lowering"),
    [
        ("#nvvm.target", "--convert-gpu-to-nvvm"),
        ("#rocdl.target", "--convert-gpu-to-rocdl=chipset=gfx90a runtime=HIP"),
    ],
)
def test_gpu_lowering(target, lowering, form):
    kernel = """gpu.func @k(%a: i32, %b: i64, %m: memref<?xi64, 3>, %i: index) kernel {
      %sum, %carry = arith.addui_extended %b, %b : i64, i1
      memref.store %sum, %m[%i] : memref<?xi64, 3>
      gpu.printf "%d %ld", %a, %b : i32, i64
      gpu.return
    }"""
    lowered = output("mlir-opt-22", lowering, *form, text=f"gpu.module @g [{target}] {{{kernel}}}")
    assert "struct<(i64, i1)>" in lowered
    assert rules(lowered) == []


def test_a_true_finding_on_imported_code():
    """Import drops ARM's vector alignment, and export then moves the field."""
    source = """
    struct lanes { long long id; int values __attribute__((vector_size(16))); };
    void *values(struct lanes *all) { return &all->values; }
    """
    original = compiled("armv7-linux-gnueabihf", source)
    text = imported(original)
    assert rules(text) == ["triple-mismatch"]

    def optimised(llvm_ir):
        return output("opt-22", "-O1", "-S", text=llvm_ir.replace("optnone", ""))

    assert "ptr %0, i32 8" in optimised(original)
    assert "ptr %0, i32 16" in optimised(export(text).stdout)
