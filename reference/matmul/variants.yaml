starter:
  loses: results
  score: 0

variants:
  # Right answers.
  - name: tiles-of-8-summed-backwards
    edits:
      - {replace: "tile_size = 32", with: "tile_size = 8"}
      - {replace: "rows_per_thread = 4", with: "rows_per_thread = 1"}
      - replace: "int start = 0; start < inner; start += tile_size"
        with: "int start = inner / tile_size * tile_size; start >= 0; start -= tile_size"
    may_lose: speed
  - name: four-by-four-in-registers
    edits:
      - replace: "  __shared__ float a_tile"
        through: "= sums[r];\n  }"
        with: |
          __shared__ float left[16][65], right[16][64];
          const int t = threadIdx.x, top = blockIdx.y * 64, side = blockIdx.x * 64;
          float out[16] = {};
          for (int done = 0; done < inner; done += 16) {
            __syncthreads();
            for (int e = t; e < 1024; e += 256) {
              left[e % 16][e / 16] = element_or_zero(a, top + e / 16, done + e % 16, rows, inner);
              right[e / 64][e % 64] = element_or_zero(b, done + e / 64, side + e % 64, inner, columns);
            }
            __syncthreads();
            for (int k = 0; k < 16; ++k) {
              for (int e = 0; e < 16; ++e) {
                out[e] = fmaf(left[k][e / 4 * 16 + t / 16], right[k][e % 4 * 16 + t % 16], out[e]);
              }
            }
          }
          for (int e = 0; e < 16; ++e) {
            const int i = top + e / 4 * 16 + t / 16, j = side + e % 4 * 16 + t % 16;
            if (i < rows && j < columns) c[i * columns + j] = out[e];
          }
      - {replace: "<<<blocks, threads>>>", with: "<<<dim3((columns + 63) / 64, (rows + 63) / 64), 256>>>"}

  # Mistakes.
  - name: no-tiles
    edits:
      - replace: "  float sums[rows_per_thread] = {};"
        through: "any more.\n  }"
        with: |
          if (row >= rows || column >= columns) return;
          float sums[1] = {};
          for (int k = 0; k < inner; ++k) sums[0] += a[row * inner + k] * b[k * columns + column];
      - {replace: "rows_per_thread = 4", with: "rows_per_thread = 1"}
    loses: [traffic, speed]
    cause: {kind: memory-traffic, at: "a[row * inner + k]"}
  - name: leaves-before-loading-its-share
    edits: {replace: "  float sums[", with: "  if (row >= rows || column >= columns) return;\n  float sums["}
    loses: [results, safety]
    cause: {kind: barrier-divergence, at: "__syncthreads"}
  - name: last-tile-dropped
    edits: {replace: "start < inner;", with: "start + tile_size <= inner;"}
    loses: results
    cause: {kind: wrong-result}
  - name: rows-of-a-not-checked
    edits: {replace: "start + x, rows, inner)", with: "start + x, row + r + 1, inner)"}
    loses: safety
    may_lose: results
    cause: {kind: out-of-bounds, at: "matrix[row"}
