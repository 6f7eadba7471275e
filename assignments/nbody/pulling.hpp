#pragma once

#include <vector_types.h>

#include <algorithm>
#include <cmath>
#include <cugrade/test.hpp>
#include <vector>

/// Bodies of unequal masses in a cube of side 1, with its corner at (corner, corner, corner).
inline std::vector<float4> cloud(int n, float corner = 0) {
  const auto places = cugrade::random<float>(3 * n, corner, corner + 1);
  const auto masses = cugrade::random<float>(n, 0.5, 2);
  std::vector<float4> bodies(n);
  for (int i = 0; i < n; ++i) bodies[i] = {places[i], places[n + i], places[2 * n + i], masses[i]};
  return bodies;
}

struct Pulls {
  float3 acceleration;
  /// The sum of their sizes. Rounding errors scale with this, however much the pulls cancel.
  double size;
};

inline Pulls pulls_on(float4 body, const std::vector<float4>& bodies, double softening) {
  double x = 0, y = 0, z = 0, size = 0;
  for (const float4& other : bodies) {
    const double dx = 1.0 * other.x - body.x, dy = 1.0 * other.y - body.y, dz = 1.0 * other.z - body.z;
    const double squared = dx * dx + dy * dy + dz * dz, softened = squared + softening * softening;
    const double scale = other.w / (softened * std::sqrt(softened));
    x += scale * dx;
    y += scale * dy;
    z += scale * dz;
    size += scale * std::sqrt(squared);
  }
  return {{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)}, size};
}

inline cugrade::Tolerance tolerance_for(int n, double size_of_pulls) {
  return {.absolute = (std::min(n, 1000) + 64) * 6e-8 * size_of_pulls};
}

inline void expect_accelerations(const std::vector<float4>& bodies, float softening = 0.05F) {
  const int n = static_cast<int>(bodies.size());
  auto accelerations = cugrade::output<float3>(n);
  cugrade::call_on_device("gravity", bodies, accelerations, n, softening);

  std::vector<float3> expected;
  double largest = 0;
  for (const float4& body : bodies) {
    const Pulls pulls = pulls_on(body, bodies, softening);
    expected.push_back(pulls.acceleration);
    largest = std::max(largest, pulls.size);
  }
  EXPECT_THAT(accelerations, cugrade::IsCloseTo<float>(expected, tolerance_for(n, largest)));
}

/// For a cloud whose every pull would take the host too long.
inline void expect_accelerations_in_a_cloud_of(int n) {
  constexpr float softening = 0.05F;
  const std::vector<float4> bodies = cloud(n);
  auto accelerations = cugrade::output<float3>(n);
  cugrade::call_on_device("gravity", bodies, accelerations, n, softening);

  const auto expected_at = [&](std::size_t i) { return pulls_on(bodies[i], bodies, softening).acceleration; };
  const double at_the_centre = pulls_on({0.5F, 0.5F, 0.5F, 1}, bodies, softening).size;
  EXPECT_THAT(accelerations,
              cugrade::IsCloseAtSamples<float>(n, expected_at, tolerance_for(n, at_the_centre)));
}
