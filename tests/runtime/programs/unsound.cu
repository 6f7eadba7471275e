// Graphs and textures under the checkers: each mistake, beside its mended twin where there is one.

#include <vector>

#include "scenario.cuh"

constexpr int side = 8;

__global__ void set(int* number, int value) { *number = value; }
__global__ void twice(const int* number, int* result) { *result = 2 * *number; }

__global__ void sample(cudaTextureObject_t texture, float shift, float* values) {
  values[threadIdx.x] = tex2D<float>(texture, threadIdx.x + 0.5f, shift + 0.5f);  // fetch
}
__global__ void index_into(cudaTextureObject_t texture, float* values) {
  values[threadIdx.x] = tex1Dfetch<float>(texture, threadIdx.x);  // index
}
__global__ void paint(cudaSurfaceObject_t surface, int stride) {
  surf2Dwrite(static_cast<float>(threadIdx.x), surface, threadIdx.x * stride, 0);  // paint
}

__global__ void print_sizes(cudaTextureObject_t texture, cudaSurfaceObject_t surface) {
  int width, height, depth;
  asm("txq.width.b32 %0, [%1];" : "=r"(width) : "l"(texture));
  asm("suq.height.b32 %0, [%1];" : "=r"(height) : "l"(surface));
  asm("txq.level.depth.b32 %0, [%1], 0;" : "=r"(depth) : "l"(texture));
  printf("%d by %d by %d\n", width, height, depth);
}

template <class Value>
struct OnDevice {
  explicit OnDevice(int count) { cudaMalloc(&values, count * sizeof(Value)); }
  ~OnDevice() { cudaFree(values); }

  Value* values = nullptr;
};

/// Launches what `work` does in two streams, three times over.
template <class Work>
void launch_captured(Work work) {
  cudaStream_t first, second;
  cudaEvent_t event;
  cudaGraph_t graph;
  cudaGraphExec_t instance;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaEventCreate(&event);
  const auto order = [&](cudaStream_t earlier, cudaStream_t later) {
    cudaEventRecord(event, earlier);
    cudaStreamWaitEvent(later, event);
  };
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  order(first, second);
  work(first, second, order);
  order(second, first);
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiate(&instance, graph, 0);
  for (const cudaStream_t stream : {first, second, first}) cudaGraphLaunch(instance, stream);  // graph launch
  cudaDeviceSynchronize();
}

template <bool has_edge>
void two_nodes() {
  const OnDevice<int> numbers(2);
  launch_captured([&](cudaStream_t first, cudaStream_t second, auto order) {
    cudaMemsetAsync(numbers.values, 0, 8, first);
    order(first, second);
    set<<<1, 1, 0, first>>>(numbers.values, 3);  // earlier node
    if (has_edge) order(first, second);
    twice<<<1, 1, 0, second>>>(numbers.values, numbers.values + 1);  // later node
  });
}

void ordered_nodes() { two_nodes<true>(); }
void unordered_nodes() { two_nodes<false>(); }

void stale_graph_memory() {
  launch_captured([](cudaStream_t first, cudaStream_t, auto) {
    int* scratch = nullptr;
    cudaMallocAsync(&scratch, 4, first);
    cudaFreeAsync(scratch, first);
    set<<<1, 1, 0, first>>>(scratch, 1);
  });
}

void wait_in_capture() {
  launch_captured([](cudaStream_t first, cudaStream_t, auto) {
    cudaStreamSynchronize(first);  // wait in capture
  });
}

/// Only its first row is written.
struct Picture {
  Picture() {
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource{};
    cudaTextureDesc sampling{.filterMode = cudaFilterModeLinear};
    cudaMallocArray(&array, &format, side, side / 2, cudaArraySurfaceLoadStore);  // array
    const std::vector<float> row(side);
    cudaMemcpy2DToArray(array, 0, 0, row.data(), 4 * side, 4 * (side - 1), 1, cudaMemcpyHostToDevice);
    resource.res.array.array = array;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    cudaCreateSurfaceObject(&surface, &resource);
  }
  ~Picture() { cudaFreeArray(array); }

  void sample_at(float shift) const { sample<<<1, side>>>(texture, shift, results.values); }

  cudaArray_t array = nullptr;
  cudaTextureObject_t texture = 0;
  cudaSurfaceObject_t surface = 0;
  OnDevice<float> results{side};
};

void sound_picture() {
  const Picture picture;
  paint<<<1, side>>>(picture.surface, 4);
  picture.sample_at(0);
  print_sizes<<<1, 1>>>(picture.texture, picture.surface);
  cudaDestroyTextureObject(picture.texture);
}

void unwritten_texels() { Picture().sample_at(0.25f); }
void racing_texels() { paint<<<1, 64>>>(Picture().surface, 0); }
void outside_surface() { paint<<<1, side + 1>>>(Picture().surface, 4); }

void destroyed_texture() {
  const Picture picture;
  cudaDestroyTextureObject(picture.texture);
  picture.sample_at(0);
}

void freed_array() {
  Picture picture;
  cudaFreeArray(picture.array);
  picture.array = nullptr;
  picture.sample_at(0);
}

void leaked_array() {
  Picture picture;
  picture.array = nullptr;
}

void oversized_resource() {
  const OnDevice<float> texels(side), results(2 * side);
  cudaMemset(texels.values, 0, 4 * side);
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {texels.values, cudaCreateChannelDesc<float>(), 8 * side};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  index_into<<<1, 2 * side>>>(texture, results.values);
}

int main(int count, char** arguments) {
  return run_scenario(count, arguments,
                      {SCENARIO(ordered_nodes), SCENARIO(unordered_nodes), SCENARIO(stale_graph_memory),
                       SCENARIO(wait_in_capture), SCENARIO(sound_picture), SCENARIO(unwritten_texels),
                       SCENARIO(racing_texels), SCENARIO(outside_surface), SCENARIO(destroyed_texture),
                       SCENARIO(freed_array), SCENARIO(leaked_array), SCENARIO(oversized_resource)});
}
