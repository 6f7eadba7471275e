starter:
  loses: results
  score: 0

variants:
  # A right answer.
  - name: deeper-tiles
    edits: {replace: "depth = 32", with: "depth = 64"}

  # Mistakes.
  - name: tensor-cores-for-show
    edits:
      - replace: "c[row * columns + column] = c_tile[i / tile][i % tile];"
        with: |
          {
            float sum = 0;
            for (int k = 0; k < inner; ++k) sum += float(a[row * inner + k]) * float(b[k * columns + column]);
            c[row * columns + column] = sum;
          }
    loses: [technique, speed]
    cause: {kind: technique}
  - name: b-taken-for-columns
    edits: {replace: "half, wmma::row_major> from_b", with: "half, wmma::col_major> from_b"}
    loses: [results, technique]
    may_lose: safety
    cause: {kind: wrong-result}
  - name: rows-of-odd-length
    edits: {replace: "padding = 8;", with: "padding = 4;"}
    loses: results
    cause: {kind: misaligned, at: "load_matrix_sync"}
  - name: no-second-barrier
    edits: {replace: "__syncthreads();  // Nobody needs them any more.", with: ""}
    loses: [safety, speed]
    cause: {kind: race}

survivors:
  - {mutant: grid-capped, at: "product_kernel<<<", because: "The handout's 4,096 rows need only 64 blocks."}
