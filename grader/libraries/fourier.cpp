// The transforms of cuFFT.

#include <algorithm>
#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "libraries/routines.hpp"

namespace cugrade::libraries {
namespace {

using Line = std::vector<Complex>;

bool has_only_small_factors(std::size_t length) {
  constexpr std::size_t largest_small_factor = 31;
  for (std::size_t factor = 2; factor <= largest_small_factor; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

/// Transforms lines of one length. Eigen takes quadratic time for a large prime, so such a length becomes a
/// convolution, by Bluestein's method.
class LineTransform {
 public:
  LineTransform(std::size_t length, bool is_inverse, Machine& machine)
      : length_(length),
        size_(has_only_small_factors(length) ? length : std::bit_ceil(2 * length - 1)),
        is_inverse_(is_inverse),
        machine_(machine) {
    if (size_ * sizeof(Complex) > most_held_bytes) machine.lack_room();
    machine.spend(4 * size_);
    line_.resize(size_);
    spectrum_.resize(size_);
    if (size_ == length_) return;
    for (std::size_t i = 0; i < length_; ++i) {
      const auto half_turns = static_cast<double>(i * i % (2 * length_)) / static_cast<double>(length_);
      chirp_.push_back(std::polar(1.0, -std::numbers::pi * half_turns));
      line_[i] = line_[(size_ - i) % size_] = std::conj(chirp_[i]) / static_cast<double>(size_);
    }
    run_forward();
    filter_ = line_;
  }

  /// Of all the lines in `values` whose elements are `step` apart.
  void apply(Matrix<Complex>& values, std::size_t step) {
    if (length_ == 1) return;
    for (std::size_t block = 0; block < static_cast<std::size_t>(values.size()); block += step * length_) {
      for (std::size_t offset = 0; offset < step; ++offset)
        apply_to_line(values.data() + block + offset, step);
    }
  }

 private:
  // The inverse is the conjugate of the conjugate's transform.
  void apply_to_line(Complex* first, std::size_t step) {
    const auto turned = [&](Complex value) { return is_inverse_ ? std::conj(value) : value; };
    for (std::size_t i = 0; i < length_; ++i) line_[i] = turned(first[i * step]);
    size_ == length_ ? run_forward() : convolve();
    for (std::size_t i = 0; i < length_; ++i) first[i * step] = turned(line_[i]);
  }

  void run_forward() {
    machine_.spend(size_ * std::bit_width(size_) / 4);
    fft_.fwd(spectrum_.data(), line_.data(), static_cast<Index>(size_));
    line_.swap(spectrum_);
  }

  void convolve() {
    for (std::size_t i = 0; i < size_; ++i) line_[i] = i < length_ ? line_[i] * chirp_[i] : 0;
    run_forward();
    for (std::size_t i = 0; i < size_; ++i) line_[i] = std::conj(line_[i] * filter_[i]);
    run_forward();
    for (std::size_t i = 0; i < length_; ++i) line_[i] = std::conj(line_[i]) * chirp_[i];
  }

  std::size_t length_;
  std::size_t size_;
  bool is_inverse_;
  Machine& machine_;
  Eigen::FFT<double> fft_;
  Line line_, spectrum_, chirp_, filter_;
};

/// The whole of a real signal's spectrum, from the half that is stored.
void mirror_into(Matrix<Complex>& whole, const Matrix<Complex>& half) {
  for (Index column = 0; column < whole.cols(); ++column) {
    for (Index row = 0; row < whole.rows(); ++row)
      whole(row, column) =
          row < half.rows() ? half(row, column) : std::conj(half(whole.rows() - row, column));
  }
}

}  // namespace

void transform_batch(const Transform& transform, std::uint64_t batch_count, Machine& machine) {
  const Array &input = transform.input, &output = transform.output;
  const bool from_real = !is_complex(input.type), to_real = !is_complex(output.type);
  const auto [length, columns, layers] = (to_real ? output : input).extents;
  const std::uint64_t stored_length = from_real || to_real ? length / 2 + 1 : length;
  require_shapes((to_real ? input : output).extents == std::array{stored_length, columns, layers} &&
                 std::min({length, columns, layers}) > 0);
  // An array that is too short says more than a lack of room for the tables.
  Operands(machine, 0).locate(input, Use::read);
  LineTransform along_rows(length, transform.is_inverse, machine);
  LineTransform along_columns(columns, transform.is_inverse, machine);
  LineTransform along_layers(layers, transform.is_inverse, machine);
  for (std::uint64_t member = 0; member < batch_count; ++member) {
    const Operands operands(machine, member);
    Matrix<Complex> values = operands.load<Complex>(input);
    if (!to_real) along_rows.apply(values, 1);
    if (from_real) values.conservativeResize(static_cast<Index>(stored_length), Eigen::NoChange);
    along_columns.apply(values, stored_length);
    along_layers.apply(values, stored_length * columns);
    if (to_real) {
      Matrix<Complex> whole = operands.blank<Complex>(output);
      mirror_into(whole, values);
      values.swap(whole);
      along_rows.apply(values, 1);
    }
    operands.store(output, values);
  }
}

}  // namespace cugrade::libraries
