#pragma once

// Kernels whose answers on the emulator are compared with a card's. Each takes an input and an output buffer.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "emulator/device.hpp"

namespace cugrade::emulator {

/// How far a floating-point result may be from the card's: the larger of the two bounds.
struct Tolerance {
  /// The format's width; 0 if the answer must be the same bit for bit.
  unsigned bits = 0;
  std::uint64_t ulps = 0;
  double absolute = 0;
};

struct Case {
  std::string name;
  /// Cases share modules, since a driver takes a while to compile each.
  std::shared_ptr<std::string> ptx;
  std::string kernel;
  Dim3 grid;
  Dim3 block;
  std::vector<std::uint64_t> input;
  std::size_t output_words = 0;
  Tolerance tolerance;
  /// The oldest card that can run it.
  int architecture = 75;
};

constexpr std::size_t dynamic_shared_bytes_of_a_case = 4096;

struct Answer {
  std::vector<std::uint64_t> output;
  /// What it printed, and why it failed if it did.
  std::string text;
};

/// PTX with only its header.
std::shared_ptr<std::string> empty_module(int architecture);

/// Each supported form of instruction, on edge and seeded random operands.
std::vector<Case> instruction_cases();
std::vector<Case> matrix_cases();
/// Whole kernels as nvcc compiles them.
std::vector<Case> kernel_cases();
const std::vector<Case>& all_cases();

std::vector<Answer> emulated_answers(const std::vector<Case>& cases, VectorLevel level);

/// The short form in which answers are recorded: a digest, or the values where there is a tolerance.
std::string summary_of(const Case& test, const Answer& answer);
/// Empty if the answer agrees with the card's summary; else how it differs.
std::string disagreement(const Case& test, const Answer& answer, const std::string& summary);

}  // namespace cugrade::emulator
