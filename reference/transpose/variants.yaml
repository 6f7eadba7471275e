starter:
  loses: results
  score: 0

variants:
  # Right answers.
  - name: small-tiles-in-a-flat-grid
    edits:
      - replace: "  // The spare column"
        through: "tile[x][y];\n  }"
        with: |
          __shared__ float tile[16 * 17];
          const int across = (columns + 15) / 16, top = blockIdx.x / across * 16, left = blockIdx.x % across * 16;
          const int fast = threadIdx.x % 16, slow = threadIdx.x / 16;
          if (top + slow < rows && left + fast < columns) {
            tile[fast * 17 + slow] = in[(top + slow) * columns + left + fast];
          }
          __syncthreads();
          if (top + fast < rows && left + slow < columns) {
            out[(left + slow) * rows + top + fast] = tile[slow * 17 + fast];
          }
      - {replace: "<<<blocks, threads>>>", with: "<<<((rows + 15) / 16) * ((columns + 15) / 16), 256>>>"}
    may_lose: speed
  - name: swizzled-in-place-of-padded
    edits:
      - {replace: "[tile_size + 1]", with: "[tile_size]"}
      - {replace: "tile[y][x] =", with: "tile[y][x ^ y] ="}
      - {replace: "= tile[x][y]", with: "= tile[x][x ^ y]"}
      - {replace: "block_rows = 8", with: "block_rows = 4"}

  # Mistakes.
  - name: no-tile
    edits:
      - {replace: "tile[y][x] = in", with: "out[column * rows + row] = in"}
      - replace: "  __syncthreads();"
        through: "tile[x][y];\n  }"
        with: ""
    loses: [coalescing, speed]
    cause: {kind: uncoalesced, at: "out[column * rows + row]"}
  - name: tile-not-padded
    edits: {replace: "[tile_size + 1]", with: "[tile_size]"}
    loses: banks
    may_lose: speed
    cause: {kind: bank-conflict, at: "tile[x][y]"}
  - name: only-square-matrices
    edits: {replace: "out[column * rows + row]", with: "out[column * columns + row]"}
    loses: results
    may_lose: [safety, coalescing, banks]
    cause: {kind: out-of-bounds, at: "out[column * columns + row]"}
  - name: reads-beyond-the-edge
    edits: {replace: "if (row < rows && column < columns) tile[y][x]", with: "tile[y][x]"}
    loses: safety
    may_lose: results
    cause: {kind: out-of-bounds, at: "tile[y][x] ="}
  - name: empty-grid-launched
    edits: {replace: "if (rows == 0 || columns == 0) return;", with: ""}
    loses: results
    may_lose: safety
    cause: {kind: api-error, at: "<<<"}
