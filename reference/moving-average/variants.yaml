starter:
  loses: results
  score: 0

variants:
  # Right answers.
  - name: dynamic-tile-with-edge-threads
    edits:
      - replace: "  __shared__ float tile"
        through: "  out[i] = sum / count;"
        with: |
          extern __shared__ float memory[];
          float* mine = memory + radius + threadIdx.x;
          const int i = blockIdx.x * blockDim.x + threadIdx.x, width = blockDim.x;
          if (i < n) mine[0] = in[i];
          if (threadIdx.x < radius && i >= radius) mine[-radius] = in[i - radius];
          if (threadIdx.x < radius && i + width < n) mine[width] = in[i + width];
          __syncthreads();
          if (i < n) {
            const int left = min(radius, i), right = min(radius, n - 1 - i);
            float sum = 0;
            for (int k = left + right; k >= 0; --k) sum += mine[k - left];
            out[i] = sum * (1.0f / (left + right + 1));
          }
      - replace: "<<<(n + threads - 1) / threads, threads>>>"
        with: "<<<(n + 127) / 128, 128, (128 + 2 * radius) * sizeof(float)>>>"
  - name: overlapping-blocks
    edits:
      - replace: "  __shared__ float tile"
        through: "sum += tile[threadIdx.x + k];"
        with: |
          __shared__ float tile[1024];
          const int t = threadIdx.x, i = blockIdx.x * (1024 - 2 * radius) - radius + t;
          tile[t] = i >= 0 && i < n ? in[i] : 0;
          __syncthreads();
          if (t < radius || t >= 1024 - radius || i >= n) return;
          float sum = tile[t];
          for (int k = 1; k <= radius; ++k) sum += tile[t - k] + tile[t + k];
      - {replace: "<<<(n + threads - 1) / threads, threads>>>", with: "<<<n / (1024 - 2 * radius) + 1, 1024>>>"}

  # Mistakes.
  - name: ends-divided-by-the-whole-window
    edits: {replace: "sum / count", with: "sum / (2 * radius + 1)"}
    loses: results
    may_lose: [traffic, speed]
    cause: {kind: wrong-result}
  - name: right-halo-not-loaded
    edits: {replace: "slot < threads + 2 * radius", with: "slot < threads + radius"}
    loses: [results, safety]
    may_lose: [traffic, speed]
    cause: {kind: uninitialized-read, at: "tile[threadIdx.x + k]"}
  - name: no-tile
    edits:
      - replace: "  for (int slot"
        through: "__syncthreads();"
        with: ""
      - replace: "for (int k = 0; k <= 2 * radius; ++k) sum += tile[threadIdx.x + k];"
        with: "for (int k = max(i - radius, 0); k <= min(i + radius, n - 1); ++k) sum += in[k];"
    loses: traffic
    may_lose: speed
    cause: {kind: memory-traffic, at: "in[k]"}
  - name: one-block-does-it-all
    edits:
      - replace: "const int first = blockIdx.x * threads;"
        with: "for (int first = 0; first < n; first += threads) {"
      - {replace: "  if (i >= n) return;\n", with: ""}
      - {replace: "out[i] = sum / count;", with: "if (i < n) out[i] = sum / count;\n__syncthreads();\n}"}
      - {replace: "<<<(n + threads - 1) / threads,", with: "<<<1,"}
    loses: speed
    score: 90
    cause: {kind: too-slow}
  - name: tile-one-short-at-the-largest-radius
    edits: {replace: "tile[threads + 2 * largest_radius]", with: "tile[threads + 2 * largest_radius - 1]"}
    loses: safety
    may_lose: [results, traffic, speed]
    cause: {kind: out-of-bounds, at: "tile[slot]"}
