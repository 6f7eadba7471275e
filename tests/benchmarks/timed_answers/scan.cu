// Ways to make running totals. estimate_benchmark defines ANSWER as one of them.

constexpr int longest = 1 << 24;

template <int Length>
__device__ int spare[Length];

template <int Length>
int* address_of_spare() {
  void* address;
  cudaGetSymbolAddress(&address, spare<Length>);
  return static_cast<int*>(address);
}

enum Method { doubling, up_and_down, one_thread };

template <Method Way, int Threads>
__global__ void block_kernel(const int* in, int* out, int* totals, int n) {
  __shared__ int values[Threads];
  const int me = threadIdx.x, i = blockIdx.x * Threads + me;
  values[me] = i < n ? in[i] : 0;
  __syncthreads();
  for (int step = 1; Way == doubling && step < Threads; step *= 2) {
    const int earlier = me >= step ? values[me - step] : 0;
    __syncthreads();
    values[me] += earlier;
    __syncthreads();
  }
  for (int step = 1; Way == up_and_down && step < Threads; step *= 2) {
    if (const int at = (me + 1) * 2 * step - 1; at < Threads) values[at] += values[at - step];
    __syncthreads();
  }
  for (int step = Threads / 4; Way == up_and_down && step > 0; step /= 2) {
    if (const int at = (me + 1) * 2 * step - 1; at + step < Threads) values[at + step] += values[at];
    __syncthreads();
  }
  if (Way == one_thread) {
    for (int at = 1; me == 0 && at < Threads; ++at) values[at] += values[at - 1];
    __syncthreads();
  }
  if (i < n) out[i] = values[me];
  if (me == Threads - 1) totals[blockIdx.x] = values[me];
}

template <int Length>
__global__ void add_carries(int* out, const int* totals, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= Length && i < n) out[i] += totals[i / Length - 1];
}

template <Method Way, int Threads>
void by_blocks(const int* in, int* out, int n, int* totals = address_of_spare<longest / 16>()) {
  const int blocks = (n - 1) / Threads + 1;
  block_kernel<Way, Threads><<<blocks, Threads>>>(in, out, totals, n);
  if (blocks == 1) return;
  by_blocks<Way, Threads>(totals, totals, blocks, totals + blocks);
  add_carries<Threads><<<blocks, Threads>>>(out, totals, n);
}

template <int Length>
__global__ void stretch_kernel(const int* in, int* out, int* totals, int n) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread * Length >= n) return;
  int total = 0;
  for (int i = thread * Length; i < min(n, (thread + 1) * Length); ++i) out[i] = total += in[i];
  totals[thread] = total;
}

template <int Length>
void by_stretches(const int* in, int* out, int n, int* totals = address_of_spare<longest / 4>()) {
  const int stretches = (n - 1) / Length + 1;
  stretch_kernel<Length><<<(stretches - 1) / 128 + 1, 128>>>(in, out, totals, n);
  if (stretches == 1) return;
  by_stretches<Length>(totals, totals, stretches, totals + stretches);
  add_carries<Length><<<(n - 1) / 256 + 1, 256>>>(out, totals, n);
}

template <int Threads>
__global__ void pass_kernel(const int* in, int* out, int n, int step) {
  const int i = blockIdx.x * Threads + threadIdx.x;
  if (i < n) out[i] = in[i] + (i >= step ? in[i - step] : 0);
}

template <int Threads>
void by_passes(const int* in, int* out, int n) {
  int* const ends[] = {address_of_spare<longest>(), out};
  for (int pass = 0; pass < 24; in = ends[pass++ % 2])
    pass_kernel<Threads><<<(n - 1) / Threads + 1, Threads>>>(in, ends[pass % 2], n, 1 << pass);
}

void scan(const int* in, int* out, int n) { ANSWER(in, out, n); }
