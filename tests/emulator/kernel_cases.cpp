#include <random>

#include "emulator/cases.hpp"
#include "support/files.hpp"

namespace cugrade::emulator {
namespace {

/// A kernel's name says how to run it: `many_` blocks, a `solid_` one, or maths in `float_` or `double_`.
Case case_for(const std::string& kernel, const std::shared_ptr<std::string>& ptx) {
  Case test{kernel, ptx, kernel, {1}, {256}, std::vector<std::uint64_t>(4096), 4096};
  std::mt19937_64 random(2);
  for (std::uint64_t& word : test.input) word = random();
  if (kernel.starts_with("many_")) test.grid = {12};
  if (kernel.starts_with("solid_")) std::tie(test.grid, test.block) = std::pair(Dim3{2, 3, 2}, Dim3{5, 3, 3});
  if (kernel.starts_with("float_")) test.tolerance = {32, 4};
  if (kernel.starts_with("double_")) test.tolerance = {64, 2};
  if (test.tolerance.bits != 0) test.output_words = test.block.x = 48;
  return test;
}

}  // namespace

std::vector<Case> kernel_cases() {
  std::vector<Case> cases;
  for (const std::string file : {"language", "language_debug", "cooperation", "cooperation_debug", "maths",
                                 "libraries", "newer_80", "newer_80_debug", "newer_90"}) {
    const auto ptx = std::make_shared<std::string>(read_file(Path(CUGRADE_PTX_FOLDER) / (file + ".ptx")));
    Device device;
    Module& module = device.load(*ptx);
    for (const std::string& kernel : module.kernel_names()) {
      if (kernel.starts_with("_Z")) continue;
      cases.push_back(case_for(kernel, ptx));
      cases.back().name = std::string(file).append(": ").append(kernel);
      cases.back().architecture = module.kernel(kernel)->architecture;
    }
  }
  return cases;
}

}  // namespace cugrade::emulator
