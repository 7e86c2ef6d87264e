"""Real programs give no finding. DLLINT_TEST_CASES=100 takes every program, in place of a share."""

import os
import re
from pathlib import Path

import pytest

from tests.differential.llvm import call, output
from tests.differential.test_compiler_output import FORTRAN_PROGRAMS, imported
from tests.helpers import case_count, check

STB = Path("/usr/include/stb")
STB_LIBRARIES = {
    "stb_image_write": "STB_IMAGE_WRITE", "stb_image": "STB_IMAGE", "stb_truetype": "STB_TRUETYPE",
    "stb_image_resize": "STB_IMAGE_RESIZE", "stb_sprintf": "STB_SPRINTF", "stb_ds": "STB_DS",
    "stb_dxt": "STB_DXT", "stb_rect_pack": "STB_RECT_PACK", "stb_perlin": "STB_PERLIN",
    "stb_c_lexer": "STB_C_LEXER", "stb_herringbone_wang_tile": "STB_HERRINGBONE_WANG_TILE",
    "stb_vorbis": "STB_VORBIS", "stb_hexwave": "STB_HEXWAVE", "stb_include": "STB_INCLUDE",
}  # fmt: skip
CPP_PROGRAMS = [
    """#include <map>
    #include <optional>
    #include <string>
    #include <variant>
    using Value = std::variant<char, long double, std::string>;
    std::optional<Value> find(const char *name) {
      std::map<std::string, Value> all{{"a", 'b'}, {"c", 1.0L}};
      auto found = all.find(name);
      return found == all.end() ? std::nullopt : std::optional(found->second);
    }""",
    """#include <regex>
    #include <sstream>
    std::string swapped(const std::string &text) {
      std::ostringstream out;
      out << std::regex_replace(text, std::regex("(a+)(b+)"), "$2$1") << 1.5;
      return out.str();
    }""",
    """#include <filesystem>
    #include <fstream>
    #include <locale>
    #include <ranges>
    #include <set>
    #include <valarray>
    #include <vector>
    long sizes(const char *folder) {
      std::multiset<std::filesystem::path> paths;
      for (auto &entry : std::filesystem::directory_iterator(folder)) paths.insert(entry.path());
      std::vector<std::wstring> names;
      for (auto &path : paths | std::views::take(9)) names.push_back(path.stem().wstring());
      std::ranges::stable_sort(names);
      std::valarray<long double> weights(1.5L, names.size());
      std::ofstream("sum") << std::sqrt(weights * weights).sum();
      return std::ranges::count(names, L"a");
    }""",
    """#include <algorithm>
    #include <any>
    #include <complex>
    #include <deque>
    #include <future>
    #include <random>
    #include <unordered_map>
    double sample(int seed) {
      std::mt19937_64 random(seed);
      std::deque<std::complex<float>> points(9, {1, 2});
      std::shuffle(points.begin(), points.end(), random);
      std::unordered_map<short, std::any> boxes{{1, points[0]}, {2, 'c'}};
      auto later = std::async([&] { return std::normal_distribution<>()(random); });
      return later.get() + std::any_cast<char>(boxes[2]);
    }""",
    """#include <bitset>
    #include <forward_list>
    #include <functional>
    #include <list>
    #include <memory>
    #include <memory_resource>
    #include <queue>
    #include <tuple>
    #include <unordered_set>
    using Job = std::tuple<char, __int128, std::shared_ptr<float>>;
    unsigned long schedule(std::list<Job> jobs, std::function<bool(const Job &)> is_done) {
      jobs.remove_if(is_done);
      jobs.sort();
      std::priority_queue<Job> waiting(jobs.begin(), jobs.end());
      std::pmr::unordered_multiset<char> owners;
      for (; !waiting.empty(); waiting.pop()) owners.insert(std::get<0>(waiting.top()));
      std::forward_list<std::bitset<200>> masks(owners.begin(), owners.end());
      masks.unique();
      return (masks.front() << 70).to_string().size();
    }""",
]
RUST_PROGRAMS = [
    """use std::collections::{BTreeMap, HashMap};
    #[derive(Clone, Debug, PartialEq)]
    pub enum Shape { Dot, Wide(u128, u8), Named(String), Bytes([u8; 7]), Pair(Box<Shape>, f32) }
    pub fn index(shapes: &[Shape]) -> String {
        let by_text: BTreeMap<_, _> =
            shapes.iter().map(|s| (format!("{s:?}"), s.clone())).collect();
        let mut lengths: HashMap<usize, u16> = HashMap::new();
        for text in by_text.keys() { *lengths.entry(text.len()).or_default() += 1; }
        format!("{lengths:?}")
    }""",
    """use std::{collections::VecDeque, sync::mpsc, thread};
    pub fn total(text: &'static str) -> u64 {
        let (send, receive) = mpsc::channel();
        thread::spawn(move || for word in text.split_whitespace() {
            send.send(word.to_uppercase()).ok();
        });
        let mut words: Vec<String> = receive.iter().collect::<VecDeque<_>>().into();
        words.sort();
        let bytes = [7u8; 37];
        let (_, middle, _) = unsafe { bytes.align_to::<u64>() };
        middle.iter().sum::<u64>() + words.iter().filter_map(|w| w.parse::<u64>().ok()).sum::<u64>()
    }""",
    """#[derive(Clone, Copy)] #[repr(C)] pub struct Tagged { tag: u8, wide: u64 }
    #[derive(Clone, Copy)] #[repr(C)] pub union Any { small: (u8, u16), large: Tagged, real: f32 }
    #[derive(Clone, Copy)] #[repr(C, u8)] pub enum Token { Short(u16), Long(u64), End }
    #[derive(Clone)] #[repr(align(64))] pub struct Line([f32; 16]);
    #[no_mangle] pub extern "C" fn small(n: u16) -> Any { Any { small: (1, n) } }
    #[no_mangle] pub extern "C" fn next(token: Token, any: Any) -> Token {
        match token { Token::Long(n) => Token::Short(n as u16), Token::End => token,
                      Token::Short(n) => Token::Long(n as u64 + unsafe { any.large.wide }) }
    }
    pub fn lines(n: Option<Result<u16, i64>>) -> (Box<Line>, Option<Result<u8, i64>>) {
        (Box::new(Line([1.0; 16])), n.map(|each| each.map(|n| n as u8)))
    }""",
]
FORTRAN_ARRAYS = """
module fields
  type, abstract :: shape
    real(8), allocatable :: corners(:, :)
  end type
  type, extends(shape) :: polygon
    character(:), allocatable :: name
    complex(8) :: centre
  end type
contains
  subroutine describe(item, weights, anything, line)
    class(shape), allocatable :: item, copy
    real(8), optional :: weights(:)
    class(*), pointer :: anything(..)
    character(*) :: line
    integer(2) :: halves(4)
    real(8), target :: whole, grid(3, 3)
    real(8), pointer :: row(:)
    common /shared/ halves, grid
    copy = item
    row => grid(2, :)
    whole = transfer(halves, whole)
    select type (copy)
    type is (polygon)
      copy%corners = matmul(transpose(copy%corners), copy%corners) + whole
      if (present(weights)) row = pack(weights, weights > 0)
      write (line, *) trim(copy%name) // "!", copy%centre, maxloc(grid), rank(anything)
    end select
  end subroutine
end module
"""
FORTRAN_UNIONS = """
module variants
  use iso_c_binding
  type, bind(c) :: tagged
    integer(c_int8_t) :: tag
    integer(c_int64_t) :: wide
  end type
  type :: small
    sequence
    integer(1) :: tag
    integer(2) :: payload
  end type
contains
  type(tagged) function widened(item, n) bind(c)
    type(tagged), value :: item
    integer(2), value :: n
    type(small) :: narrow
    integer(1) :: bytes(4)
    narrow = small(item%tag, n)
    bytes = transfer(narrow, bytes)
    widened = transfer([bytes, bytes, bytes, bytes], item)
  end function
end module
"""
LEVELS = pytest.mark.parametrize("level", ["-O0", "-O2"])


def assert_silent(llvm_ir):
    accesses = len(re.findall(r"(?m)^  (?:%\S+ = load|store) ", llvm_ir))
    print(f"accesses: {accesses}")
    assert accesses
    assert messages(llvm_ir, "a.ll") == []
    for flags in ([], ["--mlir-print-op-generic", "--mlir-print-debuginfo"]):
        assert messages(imported(llvm_ir, *flags)) == []


def messages(text, path="a.mlir", **flags):
    """With `unread-op`, silence proves that the code was read."""
    return [each.message for each in check(text, path, extend_select=["unread-op"], **flags)]


COROUTINE = """#include <coroutine>
struct Task { struct promise_type {
  Task get_return_object() { return {}; }
  std::suspend_never initial_suspend() { return {}; }
  std::suspend_never final_suspend() noexcept { return {}; }
  void return_void() {} void unhandled_exception() {} }; };
void use(long double *);
Task wait(long double x) { co_await std::suspend_always{}; use(&x); }"""
VARIADIC = """#include <stdarg.h>
_Thread_local int calls; static float table[9];
double sum(int n, ...) { va_list all; va_start(all, n); char name[n]; double total = calls++;
  while (n--) total += va_arg(all, double) + table[n] + (name[n] = 1);
  __asm__ volatile("" : "+r"(n)); va_end(all); return total; }"""
OFFLOAD = """void scale(float *all, int n) { float sum = 0;
#pragma omp target teams distribute parallel for map(all[:n]) reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += all[i] *= 2; }"""


@LEVELS
@pytest.mark.parametrize(
    ("source", "flags"),
    [
        (COROUTINE, "-xc++ -std=c++20 -g"),
        (COROUTINE, "-xc++ -std=c++20 -Xclang -disable-llvm-passes"),
        *(
            (VARIADIC, f"-xc -fsanitize={each}")
            for each in ("address,undefined", "memory", "thread")
        ),
        (OFFLOAD, "-xc -fopenmp"),
        (
            OFFLOAD,
            "-xc -fopenmp --offload-arch=sm_80 -nogpulib -nogpuinc --offload-device-only",
        ),
    ],
    ids=lambda each: each if each.startswith("-") else "",
)
def test_instrumented_code(source, flags, level):
    command = [level, *flags.split(), "-fno-sanitize-ignorelist", "-S", "-emit-llvm", "-o-", "-"]
    llvm_ir = output("clang-22", *command, text=source)
    assert messages(llvm_ir, "a.ll") == []
    fault = "define void @planted() {\n%a = alloca i8\nstore i16 0, ptr %a, align 1\nret void\n}"
    assert len(messages(f"{llvm_ir}\n{fault}", "a.ll")) == 1


@LEVELS
@pytest.mark.parametrize("name", list(STB_LIBRARIES)[: case_count(1)])
def test_c(name, level):
    if not STB.is_dir() and not os.environ.get("DLLINT_TEST_REQUIRE_TOOLS"):
        pytest.skip("libstb-dev is not installed")
    headers = "".join(f"#include <{each}.h>\n" for each in ("stdio", "stdlib", "string"))
    source = f"{headers}#define {STB_LIBRARIES[name]}_IMPLEMENTATION\n#include <stb/{name}.h>"
    assert_silent(
        output("clang-22", level, "-w", "-S", "-emit-llvm", "-xc", "-o-", "-", text=source)
    )


@LEVELS
@pytest.mark.parametrize("number", range(len(CPP_PROGRAMS))[: case_count(1)])
def test_cpp(number, level):
    flags = [level, "-std=c++20", "-S", "-emit-llvm", "-xc++", "-o-", "-"]
    assert_silent(output("clang-22", *flags, text=CPP_PROGRAMS[number]))


@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize("number", [2, 0, 1][: case_count(2)])
def test_rust(number, level, tmp_path):
    flags = [f"-Copt-level={level}", "--edition=2021", "--crate-type=lib", "--emit=llvm-ir"]
    output("rustc", *flags, "-o", tmp_path / "a.ll", "-", text=RUST_PROGRAMS[number])
    # Through opt, which upgrades the text of an older rustc's LLVM.
    assert_silent(output("opt-22", "-S", tmp_path / "a.ll"))


@LEVELS
@pytest.mark.parametrize("number", range(4)[: case_count(2)])
def test_fortran(number, level, tmp_path):
    (tmp_path / "a.f90").write_text([FORTRAN_ARRAYS, FORTRAN_UNIONS, *FORTRAN_PROGRAMS][number])
    assert_silent(output("flang-22", level, "-S", "-emit-llvm", "-o", "-", "a.f90", cwd=tmp_path))


KERNELS = """
memref.global "private" constant @table : memref<8xf32> = dense<1.0> {alignment = 16}
func.func @host(%all: memref<?x8xf32>, %n: index, %mask: vector<8xi1>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %table = memref.get_global @table : memref<8xf32>
  %half = vector.load %table[%c4] : memref<8xf32>, vector<4xf32>
  %slot = memref.alloca() : memref<2x4xf32>
  vector.store %half, %slot[%c1, %c0] : memref<2x4xf32>, vector<4xf32>
  %tile = vector.transfer_read %all[%n, %c0], %zero : memref<?x8xf32>, vector<2x4xf32>
  vector.transfer_write %tile, %slot[%c0, %c0] : vector<2x4xf32>, memref<2x4xf32>
  %flags = memref.alloca() : memref<vector<8xi1>>
  memref.store %mask, %flags[] : memref<vector<8xi1>>
  %heap = memref.alloc() {alignment = 64} : memref<2x4xf32>
  memref.copy %slot, %heap : memref<2x4xf32> to memref<2x4xf32>
  %any = memref.cast %heap : memref<2x4xf32> to memref<*xf32>
  func.call @print(%any) : (memref<*xf32>) -> ()
  gpu.launch blocks(%x, %y, %z) in (%gx = %n, %gy = %c1, %gz = %c1)
             threads(%i, %j, %k) in (%bx = %c4, %by = %c1, %bz = %c1)
             workgroup(%shared : memref<4xf32, #gpu.address_space<workgroup>>) {
    %value = memref.load %all[%x, %i] : memref<?x8xf32>
    memref.store %value, %shared[%c1] : memref<4xf32, #gpu.address_space<workgroup>>
    gpu.printf "%f %ld", %value, %i : f32, index
    gpu.terminator
  }
  return
}
func.func private @print(memref<*xf32>) attributes {llvm.emit_c_interface}
"""
TO_LLVM = "convert-vector-to-scf,convert-scf-to-cf,expand-strided-metadata,lower-affine"


@pytest.mark.parametrize("form", [[], ["--mlir-print-op-generic"]])
@pytest.mark.parametrize(
    "device",
    [
        None,
        "nvvm-attach-target,gpu.module(convert-gpu-to-nvvm)",
        "rocdl-attach-target,gpu.module(convert-gpu-to-rocdl{chipset=gfx90a runtime=HIP})",
    ],
)
def test_stock_pipelines(device, form):
    """Every stage, under a declared host."""
    passes = f"gpu-kernel-outlining,{TO_LLVM},{device},convert-vector-to-llvm,gpu-to-llvm"
    text = KERNELS
    if device is None:
        passes, text = (
            f"{TO_LLVM},convert-vector-to-llvm",
            re.sub(r"(?s)gpu.launch .*?\n  }", "", text),
        )
    pipeline = (
        f"--pass-pipeline=builtin.module({passes},convert-to-llvm,reconcile-unrealized-casts)"
    )
    dumping = [
        "--mlir-print-ir-after-all",
        "--mlir-print-ir-module-scope",
        "--mlir-disable-threading",
    ]
    done = call("mlir-opt-22", pipeline, *dumping, *form, text=text)
    assert done.returncode == 0, done.stderr[-1000:]
    assert "llvm.alloca" in done.stdout
    for target in (None, "x86_64-linux-gnu"):
        assert messages(done.stderr, target=target) == []
