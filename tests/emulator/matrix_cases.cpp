// Each form of wmma and mma as a kernel of its own, which shows every register of its result.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <random>

#include "emulator/cases.hpp"
#include "emulator/execute/floats.hpp"

namespace cugrade::emulator {
namespace {

constexpr unsigned product_warps = 8;
/// A thread has this many input words for each of `a`, `b` and `c`, and as many output words for `d`.
constexpr unsigned fragment_words = 8;

struct Shape {
  unsigned m;
  unsigned n;
  unsigned k;

  std::string name() const { return fmt::format("m{}n{}k{}", m, n, k); }
};

struct Product {
  Shape shape;
  std::string d;
  std::string a;
  std::string b;
  std::string c;
  std::string modifier;
};

unsigned element_bits(const std::string& type) {
  return std::stoul(type.substr(type.find_first_of("123456789")));
}

/// "{a0,a1}" for a matrix of so many elements. wmma's factors of f16 are repeated.
std::string fragment(char letter, const std::string& type, unsigned elements, bool fills_eight = false) {
  const unsigned count = elements / 32 * std::min(element_bits(type), 32U) / 32;
  std::vector<std::string> names(fills_eight ? 8 : count);
  for (unsigned i = 0; i < names.size(); ++i)
    names[i] = fmt::format("{}{}", letter, letter == 'd' ? i : i % count);
  return fmt::format("{{{}}}", fmt::join(names, ","));
}

/// The warps get whole numbers, ordinary ones, ones of many sizes, tiny ones, huge ones and any bits.
std::uint64_t random_element(const std::string& type, unsigned warp, std::mt19937_64& random) {
  const std::uint64_t bits = random(), choice = random();
  if (type == "s32") return warp % 2 == 0 ? bits : 0x8000'0000 + bits % 100'000 - 50'000;
  if (element_bits(type) == 8 || warp == 7) return bits;
  const int range = type == "f16" ? 14 : 64, spread = static_cast<int>(choice % 8);
  const int exponents[] = {0, 0, 0, spread, 3 * spread - 14, -range - spread, range + 2 - spread};
  double value = std::ldexp(static_cast<double>(static_cast<std::int64_t>(bits)), exponents[warp] - 63);
  if (warp == 0) value = std::round(4 * value);
  if (warp == 2 && choice / 8 % 4 != 0) value *= 0;
  if (type == "f16") return Half::rounded(value);
  if (type == "bf16") return BrainFloat::rounded(value);
  return type == "f64" ? std::bit_cast<std::uint64_t>(value)
                       : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

std::vector<std::uint64_t> operands_of(const Product& product) {
  std::mt19937_64 random(3);
  std::vector<std::uint64_t> words;
  for (unsigned thread = 0; thread < 32 * product_warps; ++thread) {
    for (const std::string& type : {product.a, product.b, product.c}) {
      const unsigned bits = element_bits(type);
      for (unsigned i = 0; i < fragment_words; ++i) {
        std::uint64_t& word = words.emplace_back();
        for (unsigned shift = 0; shift < 32; shift += bits)
          word |= (random_element(type, thread / 32, random) & ~0ULL >> (64 - bits)) << shift;
      }
    }
  }
  return words;
}

class MatrixCases {
 public:
  std::vector<Case> take() { return std::move(cases_); }

  void add_mma(const Product& product) {
    const auto [m, n, k] = product.shape;
    add(fmt::format("mma.sync.aligned.{}.row.col{}.{}.{}.{}.{} {},{},{},{};", product.shape.name(),
                    product.modifier, product.d, product.a, product.b, product.c,
                    fragment('d', product.d, m * n), fragment('a', product.a, m * k),
                    fragment('b', product.b, k * n), fragment('c', product.c, m * n)),
        product, product_warps);
  }

  void add_wmma(const Product& product, const char* layouts = "row.col") {
    const auto [m, n, k] = product.shape;
    const bool is_half = product.a == "f16";
    add(fmt::format("wmma.mma.sync.aligned.{}.{}.{}{}.{}{} {},{},{},{};", layouts, product.shape.name(),
                    product.d, is_half ? "" : "." + product.a + "." + product.b, product.c, product.modifier,
                    fragment('d', product.d, m * n), fragment('a', product.a, m * k, is_half),
                    fragment('b', product.b, k * n, is_half), fragment('c', product.c, m * n)),
        product, product_warps);
  }

  /// `matrix` is 'a', 'b' or 'c', and a 'c' is stored too.
  void add_transfers(char matrix, Shape shape, const std::string& type) {
    const unsigned elements = (matrix == 'b' ? shape.k : shape.m) * (matrix == 'a' ? shape.k : shape.n);
    const std::string bits = type == "f64" ? type : "s8";
    const Product any_bits{shape, bits, bits, bits, bits};
    for (const char* layout : {"row", "col"}) {
      for (const char* stride : {"", ",48"}) {
        const std::string form = fmt::format("sync.aligned.{}.{}.global.{}", layout, shape.name(), type);
        add(fmt::format("wmma.load.{}.{} {},[in]{};", matrix, form,
                        fragment('d', type, elements, type == "f16" && matrix != 'c'), stride),
            any_bits, 1);
        if (matrix != 'c') continue;
        add(fmt::format("wmma.store.d.{} [out+2048],{}{};", form, fragment('c', type, elements), stride),
            any_bits, 1);
      }
    }
  }

 private:
  void add(const std::string& code, const Product& operands, unsigned warps) {
    const int architecture = operands.a == "f64" && operands.shape.m == 16 ? 90 : 80;
    const std::string kernel = "matrix_" + std::to_string(cases_.size());
    const unsigned bits = operands.a == "f64" ? 64 : 32;
    std::string loads, stores;
    for (unsigned i = 0; i < fragment_words; ++i) {
      for (const unsigned operand : {0U, 1U, 2U})
        loads += fmt::format("ld.global.b{} {}{},[own_in+{}]; ", bits, "abc"[operand], i,
                             8 * (operand * fragment_words + i));
      loads += fmt::format("mov.b{} d{},0;\n", bits, i);
      stores += fmt::format("st.global.b{} [own_out+{}],d{};\n", bits, 8 * i, i);
    }
    std::shared_ptr<std::string>& ptx = architecture == 90 ? hopper_ptx_ : ampere_ptx_;
    *ptx += fmt::format(R"(
.visible .entry {}(.param .u64 input, .param .u64 output) {{
  .reg .b{} a<8>, b<8>, c<8>, d<8>;
  .reg .b64 in, out, own_in, own_out;
  .reg .b32 thread;
  mov.u32 thread, %tid.x;
  ld.param.u64 in, [input]; mad.wide.u32 own_in, thread, 192, in;
  ld.param.u64 out, [output]; mad.wide.u32 own_out, thread, 64, out;
  {}{}
  {}ret;
}})",
                        kernel, bits, loads, code, stores);
    cases_.push_back({code,
                      ptx,
                      kernel,
                      {1},
                      {32 * warps},
                      operands_of(operands),
                      std::size_t{32} * product_warps * fragment_words,
                      {},
                      architecture});
  }

  std::shared_ptr<std::string> ampere_ptx_ = empty_module(80);
  std::shared_ptr<std::string> hopper_ptx_ = empty_module(90);
  std::vector<Case> cases_;
};

void add_every_mma(MatrixCases& cases) {
  for (const unsigned k : {8U, 16U}) {
    cases.add_mma({{16, 8, k}, "f16", "f16", "f16", "f16"});
    cases.add_mma({{16, 8, k}, "f32", "f16", "f16", "f32"});
    cases.add_mma({{16, 8, k}, "f32", "bf16", "bf16", "f32"});
    cases.add_mma({{16, 8, k / 2}, "f32", "tf32", "tf32", "f32"});
  }
  for (const Shape shape : {Shape{8, 8, 4}, {16, 8, 4}, {16, 8, 8}, {16, 8, 16}})
    cases.add_mma({shape, "f64", "f64", "f64", "f64"});
  for (const Shape shape : {Shape{8, 8, 16}, {16, 8, 16}, {16, 8, 32}}) {
    for (const char* modifier : {"", ".satfinite"}) {
      for (const auto& [a, b] : {std::pair{"s8", "s8"}, {"s8", "u8"}, {"u8", "s8"}, {"u8", "u8"}})
        cases.add_mma({shape, "s32", a, b, "s32", modifier});
    }
  }
}

void add_every_wmma(MatrixCases& cases) {
  for (const Shape shape : {Shape{16, 16, 16}, {32, 8, 16}, {8, 32, 16}}) {
    for (const auto& [d, c] : {std::pair{"f16", "f16"}, {"f16", "f32"}, {"f32", "f16"}, {"f32", "f32"}})
      cases.add_wmma({shape, d, "f16", "f16", c});
    cases.add_wmma({shape, "f32", "f16", "f16", "f32"}, "col.row");
    for (const char* layouts : {"row.col", "col.row"}) {
      cases.add_wmma({shape, "f32", "bf16", "bf16", "f32"}, layouts);
      cases.add_wmma({shape, "s32", "s8", "s8", "s32"}, layouts);
    }
    cases.add_wmma({shape, "s32", "u8", "u8", "s32", ".satfinite"});
    for (const char* type : {"f16", "bf16", "s8", "u8"}) {
      for (const char matrix : {'a', 'b'}) cases.add_transfers(matrix, shape, type);
    }
    for (const char* type : {"f16", "f32", "s32"}) cases.add_transfers('c', shape, type);
  }
  for (const char* layouts : {"row.col", "col.row"})
    cases.add_wmma({{16, 16, 8}, "f32", "tf32", "tf32", "f32"}, layouts);
  for (const char* rounding : {".rn", ".rz", ".rm", ".rp"})
    cases.add_wmma({{8, 8, 4}, "f64", "f64", "f64", "f64", rounding});
  for (const char matrix : {'a', 'b', 'c'}) {
    cases.add_transfers(matrix, {16, 16, 8}, matrix == 'c' ? "f32" : "tf32");
    cases.add_transfers(matrix, {8, 8, 4}, "f64");
  }
}

}  // namespace

std::vector<Case> matrix_cases() {
  MatrixCases cases;
  add_every_mma(cases);
  add_every_wmma(cases);
  return cases.take();
}

}  // namespace cugrade::emulator
