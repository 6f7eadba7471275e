starter:
  loses: results
  score: 0

variants:
  # Right answers.
  - name: a-warp-for-each-body
    edits:
      - replace: "  __shared__ float4 tile"
        through: "accelerations[i] = total;"
        with: |
          __shared__ float4 tile[1024];
          const int i = blockIdx.x * 32 + threadIdx.y, t = threadIdx.y * 32 + threadIdx.x;
          const float4 body = bodies[min(i, n - 1)];
          float3 total = make_float3(0, 0, 0);
          for (int left = n; left > 0; left -= 1024) {
            __syncthreads();
            if (t < left) tile[t] = bodies[left - 1 - t];
            __syncthreads();
            for (int k = threadIdx.x; k < min(left, 1024); k += 32) add_pull(total, body, tile[k], softening);
          }
          for (int apart = 1; apart < 32; apart *= 2) {
            total.x += __shfl_xor_sync(~0u, total.x, apart);
            total.y += __shfl_xor_sync(~0u, total.y, apart);
            total.z += __shfl_xor_sync(~0u, total.z, apart);
          }
          if (i < n && threadIdx.x == 0) accelerations[i] = total;
      - {replace: "<<<(n + threads - 1) / threads, threads>>>", with: "<<<(n + 31) / 32, dim3(32, 32)>>>"}
    may_lose: speed
  - name: short-last-tile-and-a-sum-for-each
    edits:
      - {replace: "threads = 128", with: "threads = 64"}
      - {replace: "tile[threadIdx.x] = j < n ? bodies[j] : massless;", with: "if (j < n) tile[threadIdx.x] = bodies[j];"}
      - replace: "for (int k = 0; k < threads; ++k) add_pull(total, body, tile[k], softening);"
        with: |
          float3 part = {};
          const int filled = min(threads, n - start);
          #pragma unroll 8
          for (int k = 0; k < filled; ++k) add_pull(part, body, tile[k], softening);
          total = make_float3(total.x + part.x, total.y + part.y, total.z + part.z);
    may_lose: speed  # A loop of unknown length took 1.9 times as long on an H200.

  # Mistakes.
  - name: own-mass
    edits: {replace: "other.w *", with: "body.w *"}
    loses: results
    may_lose: traffic
    cause: {kind: wrong-result}
  - name: square-multiplied-out
    edits:
      - replace: "dx * dx + dy * dy + dz * dz"
        with: |
          fabsf(body.x * body.x + body.y * body.y + body.z * body.z + other.x * other.x + other.y * other.y +
                other.z * other.z - 2 * (body.x * other.x + body.y * other.y + body.z * other.z))
    loses: results
    may_lose: traffic
    cause: {kind: wrong-result}
  - name: no-second-barrier
    edits: {replace: "__syncthreads();  // Nobody needs it any more.", with: ""}
    loses: safety
    may_lose: [results, traffic, speed]
    cause: {kind: race, at: "tile["}
  - name: no-tiles
    edits:
      - replace: "  for (int start = 0;"
        through: "any more.\n  }"
        with: "for (int j = 0; j < n; ++j) add_pull(total, body, bodies[j], softening);"
    loses: traffic
    may_lose: speed
    cause: {kind: memory-traffic, at: "bodies[j]"}
  - name: pow-in-double
    edits:
      - replace: "const float inverse"
        through: "inverse * inverse * inverse;"
        with: "const float scale = other.w / pow(softening * softening + dx * dx + dy * dy + dz * dz, 1.5);"
    loses: speed
    score: 75
    cause: {kind: too-slow}

survivors:
  - {mutant: grid-capped, at: "gravity_kernel<<<", because: "The handout's 32,768 bodies need only 256 blocks."}
