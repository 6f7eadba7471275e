// Graphs, by capture and node by node, and what the runtime answers to mistakes with them.

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "scenario.cuh"
#include "shown.cuh"

// CUDA 13 gave these functions a place for the edges' data.
#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA nullptr,
#else
#define NO_EDGE_DATA
#endif

using Node = cudaGraphNode_t;
constexpr auto global = cudaStreamCaptureModeGlobal;

__device__ int variable[4];

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }
__global__ void prepend(int* number, int digit) { *number += 1000 * digit; }
__global__ void add(const int* a, const int* b, int* sum) { *sum = *a + *b; }

void double_it(void* number) { *static_cast<int*>(number) *= 2; }

cudaStream_t new_stream(unsigned flags = 0) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  return event;
}

cudaGraph_t new_graph() {
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  return graph;
}

cudaGraphExec_t instance_of(cudaGraph_t graph, unsigned flags = 0) {
  cudaGraphExec_t instance = nullptr;
  SHOW(cudaGraphInstantiateWithFlags(&instance, graph, flags));
  return instance;
}

/// What the scenarios work on.
struct Bench {
  Bench() {
    cudaMalloc(&device, 64);
    cudaMemset(device, 0, 64);
    cudaMallocHost(&pinned, 64);
    std::fill_n(pinned, 16, 0);
    append<<<1, 1>>>(device, 0);
    cudaDeviceSynchronize();
  }

  void run(cudaGraphExec_t instance) const {
    SHOW(cudaGraphLaunch(instance, stream));
    int values[4] = {};
    cudaMemcpy(values, device, sizeof values, cudaMemcpyDeviceToHost);
    std::printf("device %d %d %d %d, pinned %d\n", values[0], values[1], values[2], values[3], pinned[0]);
  }

  cudaGraph_t captured(const std::function<void()>& work) const {
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(stream, global);
    work();
    SHOW(cudaStreamEndCapture(stream, &graph));
    return graph;
  }

  int* device = nullptr;
  int* pinned = nullptr;
  cudaStream_t stream = new_stream(), other = new_stream(), apart = new_stream(cudaStreamNonBlocking);
  cudaEvent_t event = new_event(), second = new_event();
};

std::vector<Node> nodes_of(cudaGraph_t graph) {
  std::size_t count = 0;
  cudaGraphGetNodes(graph, nullptr, &count);
  std::vector<Node> nodes(count);
  cudaGraphGetNodes(graph, nodes.data(), &count);
  return nodes;
}

void describe(cudaGraph_t graph) {
  std::size_t roots = 0, edges = 0;
  cudaGraphGetRootNodes(graph, nullptr, &roots);
  cudaGraphGetEdges(graph, nullptr, nullptr, NO_EDGE_DATA & edges);
  std::printf("%zu roots, %zu edges:", roots, edges);
  for (const Node node : nodes_of(graph)) {
    cudaGraphNodeType type{};
    std::size_t before = 0, after = 0;
    cudaGraphNodeGetType(node, &type);
    cudaGraphNodeGetDependencies(node, nullptr, NO_EDGE_DATA & before);
    cudaGraphNodeGetDependentNodes(node, nullptr, NO_EDGE_DATA & after);
    std::printf(" %zu>[%d]>%zu", before, type, after);
  }
  std::printf("\n");
}

struct Append {
  cudaKernelNodeParams* operator()() { return &parameters; }

  int* number;
  int digit;
  void* arguments[2] = {&number, &digit};
  cudaKernelNodeParams parameters{reinterpret_cast<void*>(append), 1, 1, 0, arguments};
};

Node add_append(cudaGraph_t graph, std::vector<Node> after, int* number, int digit) {
  Node node = nullptr;
  cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), Append{number, digit}());
  return node;
}

void capture() {
  const Bench b;
  int pageable[2] = {1, 0};
  const cudaGraph_t graph = b.captured([&] {
    cudaMemcpyAsync(b.device, pageable, 4, cudaMemcpyHostToDevice, b.stream);
    cudaMemsetAsync(b.device + 1, 0, 4, b.stream);
    cudaMemsetAsync(b.device + 1, 0, 0, b.stream);
    cudaEventRecord(b.event, b.stream);
    cudaStreamWaitEvent(b.other, b.event);
    append<<<1, 1, 0, b.stream>>>(b.device, 2);
    append<<<1, 1, 0, b.other>>>(b.device + 1, 3);
    append<<<1, 1, 0, b.apart>>>(b.device + 3, 7);
    cudaEventRecord(b.event, b.other);
    cudaStreamWaitEvent(b.stream, b.event);
    add<<<1, 1, 0, b.stream>>>(b.device, b.device + 1, b.device + 2);
    cudaMemcpyAsync(b.pinned, b.device + 2, 4, cudaMemcpyDeviceToHost, b.stream);
    cudaLaunchHostFunc(b.stream, double_it, b.pinned);
    cudaMemcpyAsync(pageable + 1, b.pinned, 4, cudaMemcpyHostToHost, b.stream);
  });
  describe(graph);
  cudaDeviceSynchronize();
  const cudaGraphExec_t instance = instance_of(graph);
  SHOW(cudaGraphDestroy(graph));
  SHOW(cudaGraphUpload(instance, b.stream));
  b.run(instance);
  pageable[0] = 4;
  b.run(instance);
  std::printf("pageable %d\n", pageable[1]);
  SHOW(cudaGraphLaunch(instance, nullptr));
  SHOW(cudaGraphExecDestroy(instance));
  SHOW(cudaDeviceSynchronize());
  describe(b.captured([] {}));

  const cudaGraph_t timed = b.captured([&] {
    cudaEventRecordWithFlags(b.event, b.stream, cudaEventRecordExternal);
    cudaStreamWaitEvent(b.stream, b.second, cudaEventWaitExternal);
    append<<<1, 1, 0, b.stream>>>(b.device, 5);
    cudaEventRecordWithFlags(b.second, b.stream, cudaEventRecordExternal);
  });
  describe(timed);
  b.run(instance_of(timed));
  float milliseconds = 0;
  SHOW(cudaEventElapsedTime(&milliseconds, b.event, b.second));
}

void try_in_capture(const Bench& b, cudaStreamCaptureMode mode, const char* what,
                    const std::function<cudaError_t()>& act) {
  cudaStreamBeginCapture(b.stream, mode);
  append<<<1, 1, 0, b.stream>>>(b.device, 0);
  cudaEventRecord(b.event, b.stream);
  const cudaError_t error = act();
  cudaStreamCaptureStatus status{};
  cudaStreamIsCapturing(b.stream, &status);
  cudaGraph_t graph = nullptr;
  const cudaError_t ending = cudaStreamEndCapture(b.stream, &graph);
  std::printf("%s: %s, status %d, end %s, %zu nodes\n", what, cudaGetErrorName(error), status,
              cudaGetErrorName(ending), graph != nullptr ? nodes_of(graph).size() : 0);
  cudaDeviceSynchronize();
  cudaGetLastError();
}

#define TRY(...) try_in_capture(b, mode, #__VA_ARGS__, [&] { return __VA_ARGS__; })

cudaError_t launch_in(cudaStream_t stream, int* number, int threads = 1) {
  cudaGetLastError();
  append<<<1, threads, 0, stream>>>(number, 0);
  return cudaGetLastError();
}

cudaError_t in_thread(const std::function<cudaError_t()>& act) {
  cudaError_t error = cudaSuccess;
  std::thread([&] { error = act(); }).join();
  return error;
}

void capture_modes() {
  const Bench b;
  void* pointer = nullptr;
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  alignas(4096) static char page[4096];
  std::size_t size = 0;
  cudaEventRecord(b.second, b.apart);
  for (auto mode : {global, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed}) {
    std::printf("mode %d\n", mode);
    TRY(cudaMalloc(&pointer, 4));
    TRY(in_thread([&] { return cudaMalloc(&pointer, 4); }));
    TRY(in_thread([&] { return cudaDeviceSynchronize(); }));
    TRY(cudaMallocHost(&pointer, 4));
    TRY(cudaMallocManaged(&pointer, 4));
    TRY(cudaMallocArray(&array, &format, 4));
    TRY(cudaMallocAsync(&pointer, 4, b.apart));
    TRY(cudaHostRegister(page, sizeof page, 0));
    cudaMalloc(&pointer, 4);
    TRY(cudaFree(pointer));
    TRY(cudaFree(nullptr));
    TRY(cudaDeviceSynchronize());
    TRY(cudaStreamSynchronize(b.apart));
    TRY(cudaStreamQuery(b.apart));
    TRY(cudaEventSynchronize(b.second));
    TRY(cudaEventQuery(b.second));
    TRY(cudaMemGetInfo(&size, &size));
    auto relaxed = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&relaxed);
    TRY(cudaMalloc(&pointer, 4));
    cudaThreadExchangeStreamCaptureMode(&relaxed);
    std::printf("was %d\n", relaxed);
  }
}

void capture_errors() {
  const Bench b;
  const auto mode = global;
  cudaGraph_t graph = nullptr;
  cudaStreamCaptureStatus status{};
  float milliseconds = 0;
  int on_host = 0;
  unsigned flags = 0;
  void* scratch = nullptr;
  cudaGraphExec_t another = nullptr;
  const cudaGraphExec_t instance = instance_of(new_graph());
  SHOW(cudaStreamBeginCapture(nullptr, global));
  SHOW(cudaStreamBeginCapture(b.stream, cudaStreamCaptureMode(7)));
  SHOW(cudaStreamEndCapture(b.stream, &graph));
  SHOW(cudaEventRecordWithFlags(b.event, b.stream, cudaEventRecordExternal));
  SHOW(cudaStreamWaitEvent(b.stream, b.event, cudaEventWaitExternal));
  TRY(cudaStreamBeginCapture(b.stream, global));
  TRY(cudaStreamSynchronize(b.stream));
  TRY(cudaStreamQuery(b.stream));
  TRY(cudaStreamSynchronize(nullptr));
  TRY(cudaEventSynchronize(b.event));
  TRY(cudaEventQuery(b.event));
  TRY(cudaEventElapsedTime(&milliseconds, b.event, b.event));
  TRY(launch_in(nullptr, b.device));
  TRY(launch_in(b.other, b.device));
  TRY(launch_in(b.stream, b.device, 2000));
  TRY(cudaMemcpyAsync(b.device, b.pinned, 100, cudaMemcpyHostToDevice, b.stream));
  TRY(cudaMemcpyAsync(b.device, nullptr, 4, cudaMemcpyHostToDevice, b.stream));
  TRY(cudaMemcpyToSymbolAsync(variable, b.pinned, 4, 0, cudaMemcpyHostToDevice, b.stream));
  TRY(cudaMemcpy(&on_host, b.device, 4, cudaMemcpyDeviceToHost));
  TRY(cudaMemset(b.device, 0, 4));
  TRY(cudaEventRecord(b.second, nullptr));
  TRY(cudaStreamIsCapturing(nullptr, &status));
  TRY(cudaStreamWaitEvent(nullptr, b.event));
  TRY(cudaStreamAddCallback(
      b.stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0));
  TRY(cudaGraphLaunch(instance, b.stream));
  TRY(cudaGraphUpload(instance, b.stream));
  TRY(cudaFreeAsync(b.device, b.stream));
  TRY(cudaStreamWaitEvent(b.stream, new_event()));
  cudaEventRecord(b.second, b.other);
  TRY(cudaStreamWaitEvent(b.stream, b.second));
  TRY(cudaStreamWaitEvent(b.other, b.event));
  TRY(cudaStreamWaitEvent(b.other, b.event), launch_in(b.other, b.device));
  TRY(cudaStreamWaitEvent(b.other, b.event), cudaStreamEndCapture(b.other, &graph));
  TRY(cudaStreamSynchronize(b.stream), launch_in(b.stream, b.device));
  TRY(cudaStreamSynchronize(b.stream), cudaEventRecord(b.event, b.stream));
  TRY(cudaStreamSynchronize(b.stream), cudaStreamSynchronize(b.stream));
  TRY(in_thread([&] { return cudaStreamEndCapture(b.stream, &graph); }));
  TRY(cudaStreamBeginCapture(b.other, global), cudaStreamWaitEvent(b.other, b.event));
  SHOW(cudaStreamEndCapture(b.other, &graph));
  TRY(cudaStreamWaitEvent(b.other, b.event), cudaEventRecord(b.event, b.other), launch_in(b.stream, b.device),
      cudaStreamWaitEvent(b.stream, b.event), launch_in(b.stream, b.device));
  TRY(cudaMallocAsync(&scratch, 0, b.stream));
  TRY(cudaFreeAsync(nullptr, b.stream));
  TRY(cudaGraphInstantiate(&another, new_graph(), 0));
  TRY(cudaGraphLaunch(instance, b.apart));
  TRY(cudaStreamGetFlags(nullptr, &flags));
  TRY(cudaSuccess);
  SHOW(cudaEventSynchronize(b.event));
  SHOW(cudaEventQuery(b.event));
  SHOW(cudaEventElapsedTime(&milliseconds, b.event, b.event));
  SHOW(cudaStreamWaitEvent(b.other, b.event));
  SHOW(cudaEventRecord(b.event, b.stream));
  SHOW(cudaEventSynchronize(b.event));
  SHOW(cudaStreamBeginCapture(b.apart, global));
  SHOW(launch_in(nullptr, b.device));
  SHOW(cudaMemcpy(&on_host, b.device, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaStreamEndCapture(b.apart, &graph));
  SHOW(cudaStreamBeginCapture(cudaStreamPerThread, global));
  SHOW(launch_in(cudaStreamPerThread, b.device));
  SHOW(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  describe(graph);
  SHOW(cudaStreamBeginCapture(b.other, global));
  SHOW(cudaStreamDestroy(b.other));
  SHOW(cudaMemset(b.device, 0, 4));
}

void nodes() {
  const Bench b;
  const cudaGraph_t graph = new_graph(), inner = new_graph();
  Node fill, upload, empty, child, to_symbol, from_symbol, download, host, record, wait;
  cudaMemsetParams pattern{b.device, 8, 0x10002, 4, 2, 2};
  SHOW(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &pattern));
  SHOW(cudaGraphAddEmptyNode(&empty, graph, nullptr, 0));
  const Node first = add_append(graph, {empty}, b.device, 1);
  add_append(inner, {add_append(inner, {}, b.device, 2)}, b.device, 3);
  SHOW(cudaGraphAddChildGraphNode(&child, graph, &first, 1, inner));
  add_append(inner, {}, b.device + 3, 9);
  b.pinned[1] = 6;
  SHOW(cudaGraphAddMemcpyNode1D(&upload, graph, &fill, 1, b.device + 1, b.pinned + 1, 4,
                                cudaMemcpyHostToDevice));
  SHOW(cudaGraphAddMemcpyNodeToSymbol(&to_symbol, graph, &child, 1, variable, b.device, 4, 8,
                                      cudaMemcpyDeviceToDevice));
  SHOW(cudaGraphAddMemcpyNodeFromSymbol(&from_symbol, graph, &to_symbol, 1, b.device + 2, variable, 4, 8,
                                        cudaMemcpyDefault));
  cudaMemcpy3DParms copy{nullptr,
                         {8, 0, 0},
                         {b.device, 16, 4, 1},
                         nullptr,
                         {},
                         {b.pinned, 4, 1, 1},
                         {4, 1, 1},
                         cudaMemcpyDeviceToHost};
  SHOW(cudaGraphAddMemcpyNode(&download, graph, &from_symbol, 1, &copy));
  cudaHostNodeParams function{double_it, b.pinned};
  SHOW(cudaGraphAddHostNode(&host, graph, &download, 1, &function));
  SHOW(cudaGraphAddEventRecordNode(&record, graph, &host, 1, b.event));
  SHOW(cudaGraphAddEventWaitNode(&wait, graph, nullptr, 0, b.second));
  SHOW(cudaGraphAddDependencies(graph, &fill, &empty, NO_EDGE_DATA 1));
  describe(graph);
  b.run(instance_of(graph));

  cudaKernelNodeParams launch{};
  SHOW(cudaGraphKernelNodeGetParams(first, &launch));
  std::printf("%d %u %d\n", launch.func == reinterpret_cast<void*>(append), launch.blockDim.x,
              *static_cast<int*>(launch.kernelParams[1]));
  SHOW(cudaGraphMemsetNodeGetParams(fill, &(pattern = {})));
  std::printf("%zu %x %u %zu %zu\n", pattern.pitch, pattern.value, pattern.elementSize, pattern.width,
              pattern.height);
  SHOW(cudaGraphMemcpyNodeGetParams(upload, &copy));
  std::printf("%d %zu %zu\n", copy.dstPtr.ptr == b.device + 1, copy.extent.width, copy.extent.height);
  SHOW(cudaGraphHostNodeGetParams(host, &(function = {})));
  cudaEvent_t event = nullptr;
  SHOW(cudaGraphEventRecordNodeGetEvent(record, &event));
  std::printf("%d %d\n", function.fn == double_it, event == b.event);
  cudaGraph_t own = nullptr, clone = nullptr;
  SHOW(cudaGraphChildGraphNodeGetGraph(child, &own));
  add_append(own, {nodes_of(own).back()}, b.device, 4);

  SHOW(cudaGraphClone(&clone, graph));
  Node twin = nullptr;
  SHOW(cudaGraphNodeFindInClone(&twin, first, clone));
  SHOW(cudaGraphKernelNodeSetParams(twin, Append{b.device, 7}()));
  SHOW(cudaGraphNodeFindInClone(&twin, fill, clone));
  SHOW(cudaGraphMemsetNodeSetParams(twin, &(pattern = {b.device, 0, 0, 2, 7, 1})));
  SHOW(cudaGraphRemoveDependencies(graph, &host, &record, NO_EDGE_DATA 1));
  SHOW(cudaGraphDestroyNode(upload));
  describe(graph);
  describe(clone);
  b.run(instance_of(clone));
  Node some[12] = {};
  std::fill_n(some, 12, fill);
  std::size_t count = 2;
  SHOW(cudaGraphGetNodes(graph, some, &count));
  std::printf("%zu %d\n", count, some[1] == empty);
  SHOW(cudaGraphGetNodes(graph, some, &(count = 12)));
  std::printf("%zu %d\n", count, some[11] == nullptr);
}

void node_errors() {
  const Bench b;
  cudaGraph_t graph = new_graph(), other = new_graph();
  const Node first = add_append(graph, {}, b.device, 1), second = add_append(graph, {first}, b.device, 2);
  const Node foreign = add_append(other, {}, b.device, 1), twice[] = {first, first};
  Node node = nullptr;
  cudaGraphExec_t instance = nullptr;
  SHOW(cudaGraphCreate(&other, 1));
  SHOW(cudaGraphCreate(nullptr, 0));
  SHOW(cudaGraphDestroy(nullptr));
  SHOW(cudaGraphExecDestroy(nullptr));
  SHOW(cudaGraphLaunch(nullptr, b.stream));
  SHOW(cudaGraphInstantiate(&instance, nullptr, 0));
  SHOW(cudaGraphInstantiate(&instance, graph, 1 << 20));
  SHOW(cudaGraphAddEmptyNode(&node, nullptr, nullptr, 0));
  SHOW(cudaGraphAddEmptyNode(nullptr, graph, nullptr, 0));
  SHOW(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));
  SHOW(cudaGraphAddEmptyNode(&node, graph, &foreign, 1));
  SHOW(cudaGraphAddEmptyNode(&node, graph, twice, 2));
  SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, nullptr));
  Append launch{b.device, 1};
  launch()->blockDim = 2000;
  SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, launch()));
  SHOW(cudaGraphKernelNodeSetParams(first, launch()));
  launch()->blockDim = 1;
  launch()->kernelParams = nullptr;
  SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, launch()));
  launch()->func = nullptr;
  SHOW(cudaGraphAddKernelNode(&node, graph, nullptr, 0, launch()));
  const auto fill = [&](cudaMemsetParams pattern) {
    return cudaGraphAddMemsetNode(&node, other, nullptr, 0, &pattern);
  };
  SHOW(fill({b.device, 0, 0, 3, 1, 1}));
  SHOW(fill({b.device, 0, 0, 4, 17, 1}));
  SHOW(fill({b.device, 0, 0, 4, 1, 0}));
  SHOW(fill({b.device, 0, 0, 4, 0, 1}));
  SHOW(fill({b.device, 4, 0, 4, 2, 2}));
  SHOW(fill({b.device, 0, 0x100, 1, 1, 1}));
  SHOW(fill({reinterpret_cast<char*>(b.device) + 1, 0, 0, 4, 1, 1}));
  SHOW(fill({nullptr, 0, 0, 4, 1, 1}));
  SHOW(cudaGraphAddMemcpyNode1D(&node, other, nullptr, 0, b.device, b.pinned, 68, cudaMemcpyHostToDevice));
  SHOW(cudaGraphAddMemcpyNode1D(&node, other, nullptr, 0, b.device, b.pinned, 0, cudaMemcpyHostToDevice));
  const cudaHostNodeParams no_function{};
  SHOW(cudaGraphAddHostNode(&node, other, nullptr, 0, &no_function));
  SHOW(cudaGraphAddEventRecordNode(&node, other, nullptr, 0, nullptr));
  cudaMemsetParams pattern{b.device, 0, 0, 4, 1, 1};
  SHOW(cudaGraphMemsetNodeGetParams(first, &pattern));
  SHOW(cudaGraphMemsetNodeSetParams(first, &pattern));
  SHOW(cudaGraphNodeFindInClone(&node, first, other));
  SHOW(cudaGraphAddDependencies(graph, &first, &second, NO_EDGE_DATA 1));
  SHOW(cudaGraphAddDependencies(graph, &first, &first, NO_EDGE_DATA 1));
  SHOW(cudaGraphAddDependencies(graph, &first, &foreign, NO_EDGE_DATA 1));
  SHOW(cudaGraphRemoveDependencies(graph, &second, &first, NO_EDGE_DATA 1));
  SHOW(cudaGraphAddDependencies(graph, &second, &first, NO_EDGE_DATA 1));
  cudaGraphInstantiateParams request{};
  SHOW(cudaGraphInstantiateWithParams(&instance, graph, &request));
  std::printf("result %d\n", request.result_out);
}

void updates() {
  const Bench b;
  const auto with = [&](auto kernel, int digit, int count = 1, std::size_t filled = 4) {
    return b.captured([&] {
      cudaMemsetAsync(b.device, 0, filled, b.stream);
      for (int i = 0; i < count; ++i) kernel<<<1, 1, 0, b.stream>>>(b.device, digit);
    });
  };
  const cudaGraph_t graph = with(append, 1);
  const cudaGraphExec_t instance = instance_of(graph);
  const auto update = [&](cudaGraph_t newer) {
    cudaGraphExecUpdateResultInfo info{};
    SHOW(cudaGraphExecUpdate(instance, newer, &info));
    std::printf("result %d, names a node %d\n", info.result, info.errorNode != nullptr);
    b.run(instance);
  };
  update(with(append, 2));
  update(with(prepend, 3));
  update(with(append, 4, 2));
  update(with(append, 5, 1, 8));
  cudaGraph_t unlike = new_graph();
  add_append(unlike, {add_append(unlike, {}, b.device, 1)}, b.device, 1);
  update(unlike);
  const std::vector<Node> nodes = nodes_of(graph);
  unlike = with(append, 6);
  cudaGraphRemoveDependencies(unlike, &nodes_of(unlike)[0], &nodes_of(unlike)[1], NO_EDGE_DATA 1);
  update(unlike);

  SHOW(cudaGraphExecKernelNodeSetParams(instance, nodes[1], Append{b.device, 7}()));
  SHOW(cudaGraphLaunch(instance, b.stream));
  SHOW(cudaGraphExecKernelNodeSetParams(instance, nodes[1], Append{b.device, 8}()));
  SHOW(cudaGraphNodeSetEnabled(instance, nodes[0], 0));
  b.run(instance);
  unsigned is_enabled = 9;
  SHOW(cudaGraphNodeGetEnabled(instance, nodes[0], &is_enabled));
  std::printf("enabled %u\n", is_enabled);
  update(with(append, 9));
  SHOW(cudaGraphNodeSetEnabled(instance, nodes[0], 1));
  const cudaMemsetParams pattern{b.device + 1, 0, 1, 1, 2, 1};
  SHOW(cudaGraphExecMemsetNodeSetParams(instance, nodes[0], &pattern));
  b.run(instance);
  SHOW(cudaGraphExecKernelNodeSetParams(instance, nodes[0], Append{b.device, 7}()));
  SHOW(cudaGraphExecKernelNodeSetParams(instance, nodes_of(unlike)[1], Append{b.device, 7}()));

  const cudaGraph_t outer = new_graph();
  Node child, copy;
  cudaGraphAddChildGraphNode(&child, outer, nullptr, 0, with(append, 1));
  cudaGraphAddMemcpyNode1D(&copy, outer, &child, 1, b.pinned, b.device + 1, 4, cudaMemcpyDeviceToHost);
  const cudaGraphExec_t nested = instance_of(outer);
  SHOW(cudaGraphExecChildGraphNodeSetParams(nested, child, with(append, 2)));
  SHOW(cudaGraphExecChildGraphNodeSetParams(nested, child, with(append, 2, 2)));
  SHOW(cudaGraphExecMemcpyNodeSetParams1D(nested, copy, b.pinned, b.device, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaGraphNodeSetEnabled(nested, child, 0));
  b.run(nested);
}

bool holds_graph_memory() {
  std::uint64_t bytes = 0;
  cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &bytes);
  return bytes > 0;
}

void memory() {
  const Bench b;
  int* scratch = nullptr;
  const auto use_scratch = [&] {
    cudaMallocAsync(&scratch, 16, b.stream);
    cudaMemsetAsync(scratch, 1, 16, b.stream);
    add<<<1, 1, 0, b.stream>>>(scratch, b.device, b.device);
  };
  const cudaGraph_t whole = b.captured([&] { use_scratch(), cudaFreeAsync(scratch, b.stream); });
  describe(whole);
  const cudaGraphExec_t instance = instance_of(whole);
  std::printf("held %d\n", holds_graph_memory());
  SHOW(cudaGraphLaunch(instance, b.stream));
  b.run(instance);
  std::printf("held %d\n", holds_graph_memory());
  SHOW(cudaDeviceGraphMemTrim(0));
  std::printf("held %d\n", holds_graph_memory());
  cudaGraph_t clone = nullptr;
  Node node = nullptr;
  instance_of(whole);
  SHOW(cudaGraphClone(&clone, whole));
  SHOW(cudaGraphAddChildGraphNode(&node, new_graph(), nullptr, 0, whole));
  SHOW(cudaGraphDestroyNode(nodes_of(whole)[1]));
  SHOW(cudaGraphAddMemFreeNode(&node, whole, &nodes_of(whole)[3], 1, scratch));
  SHOW(cudaGraphAddMemFreeNode(&node, new_graph(), nullptr, 0, scratch));
  SHOW(cudaGraphAddMemFreeNode(&node, new_graph(), nullptr, 0, b.device));

  const cudaGraphExec_t keeps = instance_of(b.captured(use_scratch));
  b.run(keeps);
  b.run(keeps);
  SHOW(cudaMemcpy(b.pinned, scratch, 4, cudaMemcpyDeviceToHost));
  SHOW(cudaFree(scratch));
  b.run(keeps);
  SHOW(cudaFreeAsync(scratch, b.stream));
  SHOW(cudaGraphLaunch(keeps, b.stream));
  const cudaGraph_t frees = new_graph();
  SHOW(cudaGraphAddMemFreeNode(&node, frees, nullptr, 0, scratch));
  const cudaGraphExec_t freeing = instance_of(frees);
  b.run(freeing);
  b.run(freeing);

  const cudaGraph_t own = new_graph();
  cudaMemAllocNodeParams request{};
  request.bytesize = 64;
  SHOW(cudaGraphAddMemAllocNode(&node, own, nullptr, 0, &request));
  request.poolProps.allocType = cudaMemAllocationTypePinned;
  request.poolProps.location.type = cudaMemLocationTypeDevice;
  SHOW(cudaGraphAddMemAllocNode(&node, own, nullptr, 0, &request));
  cudaMemAllocNodeParams given{};
  SHOW(cudaGraphMemAllocNodeGetParams(node, &given));
  std::printf("%zu %d\n", given.bytesize, given.dptr == request.dptr);
  const cudaGraphExec_t again = instance_of(own, cudaGraphInstantiateFlagAutoFreeOnLaunch);
  b.run(again);
  b.run(again);
  SHOW(cudaFree(request.dptr));
}

void user_objects() {
  const Bench b;
  static std::atomic<int> destroyed;
  const auto count = [](const char* when) {
    cudaDeviceSynchronize();
    usleep(50000);
    std::printf("%s: %d destroyed\n", when, destroyed.load());
  };
  const cudaHostFn_t destroy = [](void*) { ++destroyed; };
  cudaUserObject_t object = nullptr;
  SHOW(cudaUserObjectCreate(&object, b.pinned, destroy, 1, 0));
  SHOW(cudaUserObjectCreate(&object, b.pinned, destroy, 0, cudaUserObjectNoDestructorSync));
  SHOW(cudaUserObjectCreate(&object, b.pinned, destroy, 1, cudaUserObjectNoDestructorSync));
  SHOW(cudaUserObjectRetain(object, 2));
  const cudaGraph_t graph = new_graph();
  add_append(graph, {}, b.device, 1);
  SHOW(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  SHOW(cudaGraphRetainUserObject(graph, object, 1));
  SHOW(cudaGraphReleaseUserObject(graph, object, 1));
  SHOW(cudaUserObjectRelease(object, 2));
  const cudaGraphExec_t instance = instance_of(graph);
  cudaGraphDestroy(graph);
  count("with an instance");
  b.run(instance);
  cudaGraphExecDestroy(instance);
  count("with none");
}

#if CUDART_VERSION >= 13000
__global__ void count_down(cudaGraphConditionalHandle condition, int* left) {
  cudaGraphSetConditional(condition, --*left > 0);
}
__global__ void choose(cudaGraphConditionalHandle condition, const int* choice) {
  cudaGraphSetConditional(condition, *choice);
}

void conditionals() {
  const Bench b;
  cudaGraphConditionalHandle condition = 0;
  cudaGraphNodeParams branching{cudaGraphNodeTypeConditional};
  Node node = nullptr;
  const auto add_branching = [&](cudaGraph_t graph, std::vector<Node> after, int type, unsigned bodies) {
    branching.conditional = {condition, cudaGraphConditionalNodeType(type), bodies};
    return cudaGraphAddNode(&node, graph, after.data(), nullptr, after.size(), &branching);
  };
  for (const auto [type, bodies] : {std::pair(0, 1), {0, 2}, {2, 3}}) {
    const cudaGraph_t graph = b.captured([&, type = type, bodies = bodies] {
      cudaStreamCaptureStatus status{};
      cudaGraph_t growing = nullptr;
      const Node* last = nullptr;
      std::size_t count = 0;
      cudaStreamGetCaptureInfo(b.stream, &status, nullptr, &growing);
      cudaGraphConditionalHandleCreate(&condition, growing);
      cudaMemsetAsync(b.device, 0, 4, b.stream);
      choose<<<1, 1, 0, b.stream>>>(condition, b.pinned);
      cudaStreamGetCaptureInfo(b.stream, &status, nullptr, nullptr, &last, nullptr, &count);
      SHOW(add_branching(growing, {last, last + count}, type, bodies));
      SHOW(
          cudaStreamUpdateCaptureDependencies(b.stream, &node, nullptr, 1, cudaStreamSetCaptureDependencies));
      append<<<1, 1, 0, b.stream>>>(b.device, 9);
      SHOW(cudaGraphDestroy(growing));
    });
    for (int i = 0; i < bodies; ++i) add_append(branching.conditional.phGraph_out[i], {}, b.device, i + 1);
    describe(graph);
    const cudaGraphExec_t instance = instance_of(graph);
    for (*b.pinned = 0; *b.pinned < 4; ++*b.pinned) b.run(instance);
  }
  cudaGraph_t graph = new_graph(), clone = nullptr;
  SHOW(cudaGraphConditionalHandleCreate(&condition, graph, 1, 2));
  SHOW(cudaGraphConditionalHandleCreate(&condition, graph, 1, cudaGraphCondAssignDefault));
  instance_of(graph);
  SHOW(add_branching(graph, {}, 1, 2));
  SHOW(add_branching(graph, {}, 1, 1));
  const cudaGraph_t body = branching.conditional.phGraph_out[0];
  SHOW(cudaStreamBeginCaptureToGraph(b.stream, body, nullptr, nullptr, 0, global));
  append<<<1, 1, 0, b.stream>>>(b.device + 1, 1);
  count_down<<<1, 1, 0, b.stream>>>(condition, b.pinned);
  SHOW(cudaStreamEndCapture(b.stream, nullptr));
  SHOW(cudaGraphClone(&clone, graph));
  const cudaGraphExec_t instance = instance_of(graph);
  instance_of(graph);
  b.run(instance);
  b.run(instance);
  const cudaHostNodeParams function{double_it, b.pinned};
  SHOW(cudaGraphAddHostNode(&node, body, nullptr, 0, &function));
  SHOW(add_branching(graph, {}, 0, 1));
  cudaGraphConditionalHandleCreate(&condition, graph);
  SHOW(add_branching(new_graph(), {}, 0, 1));
}

// The inner loop's condition is not set again for each round of the outer one.
void nested_loops() {
  const Bench b;
  const auto loop_in = [&](cudaGraph_t graph, std::vector<Node> after, int* left, int* rounds) {
    cudaGraphNodeParams loop{cudaGraphNodeTypeConditional};
    loop.conditional = {0, cudaGraphCondTypeWhile, 1};
    Node node = nullptr;
    cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1, cudaGraphCondAssignDefault);
    SHOW(cudaGraphAddNode(&node, graph, after.data(), nullptr, after.size(), &loop));
    cudaStreamBeginCaptureToGraph(b.stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0, global);
    count_down<<<1, 1, 0, b.stream>>>(loop.conditional.handle, left);
    append<<<1, 1, 0, b.stream>>>(rounds, 1);
    cudaStreamEndCapture(b.stream, nullptr);
    return loop.conditional.phGraph_out[0];
  };
  const cudaGraph_t graph = new_graph(), body = loop_in(graph, {}, b.pinned, b.device);
  loop_in(body, nodes_of(body), b.pinned + 1, b.device + 1);
  b.pinned[0] = 3;
  b.pinned[1] = 2;
  const cudaGraphExec_t instance = instance_of(graph);
  b.run(instance);
  b.run(instance);
}
#endif

int main(int count, char** arguments) {
  return run_scenario(count, arguments, {
    SCENARIO(capture), SCENARIO(capture_modes), SCENARIO(capture_errors), SCENARIO(nodes),
        SCENARIO(node_errors), SCENARIO(updates), SCENARIO(memory), SCENARIO(user_objects),
#if CUDART_VERSION >= 13000
        SCENARIO(conditionals), SCENARIO(nested_loops)
#endif
  });
}
