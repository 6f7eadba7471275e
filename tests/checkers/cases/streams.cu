#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include <atomic>

#include "cases.cuh"

constexpr int n = 256;
constexpr size_t bytes = n * sizeof(int);

/// Two streams, an event, and buffers on both sides. All is idle once it is made.
struct Stage {
  explicit Stage(unsigned flags = cudaStreamDefault) {
    cudaStreamCreateWithFlags(&first, flags);
    cudaStreamCreateWithFlags(&second, flags);
    cudaEventCreate(&event);
    cudaMallocHost(&host, bytes);
    for (int i = 0; i < n; ++i) host[i] = 1000 + i;
    cudaDeviceSynchronize();
  }
  ~Stage() { cudaFreeHost(host); }

  cudaStream_t first, second;
  cudaEvent_t event;
  int* host;
  Numbers<int> a{n}, b{n}, c{n};
};

__global__ void twice(const int* in, int* out) { out[threadIdx.x] = 2 * in[threadIdx.x]; }
__global__ void add_up(const int* in, int* total) { atomicAdd(total, in[threadIdx.x]); }

CASE(upload_in_another_stream) {
  Stage s;
  cudaMemcpyAsync(s.a, s.host, bytes, cudaMemcpyDefault, s.first);  // finds race in upload_in_another_stream
  twice<<<1, n, 0, s.second>>>(s.a, s.b);                           // finds race in upload_in_another_stream
}
CASE(pageable_upload) {
  Stage s;
  const int values[n] = {};
  cudaMemcpyAsync(s.a, values, bytes, cudaMemcpyDefault, s.first);  // finds race in pageable_upload
  twice<<<1, n, 0, s.second>>>(s.a, s.b);                           // finds race in pageable_upload
}
CASE(download_too_soon) {
  Stage s;
  twice<<<1, n, 0, s.first>>>(s.a, s.b);                             // finds race in download_too_soon
  cudaMemcpyAsync(s.host, s.b, bytes, cudaMemcpyDefault, s.second);  // finds race in download_too_soon
}
CASE(chained_kernels) {
  Stage s;
  twice<<<1, n, 0, s.first>>>(s.a, s.b);   // finds race in chained_kernels
  twice<<<1, n, 0, s.second>>>(s.b, s.c);  // finds race in chained_kernels
}
CASE(total_taken_too_soon) {
  Stage s;
  twice<<<1, n, 0, s.first>>>(s.a, s.b);    // finds race in total_taken_too_soon
  add_up<<<1, n, 0, s.second>>>(s.b, s.c);  // finds race in total_taken_too_soon
}
CASE(buffer_reused_too_soon) {
  Stage s;
  twice<<<1, n, 0, s.first>>>(s.a, s.b);  // finds race in buffer_reused_too_soon
  twice<<<1, n, 0, s.second>>>(s.a, s.c);
  cudaMemsetAsync(s.a, 0, bytes, s.second);  // finds race in buffer_reused_too_soon
}
CASE(cleared_beside_a_non_blocking_stream) {
  Stage s(cudaStreamNonBlocking);
  cudaMemset(s.b, 0, sizeof(int));         // finds race in cleared_beside_a_non_blocking_stream
  add_up<<<1, n, 0, s.first>>>(s.a, s.b);  // finds race in cleared_beside_a_non_blocking_stream
}
CASE(wrong_stream_waited_for) {
  Stage s;
  twice<<<1, n, 0, s.first>>>(s.a, s.b);  // finds race in wrong_stream_waited_for
  twice<<<1, n, 0, s.second>>>(s.a, s.c);
  cudaStreamSynchronize(s.second);
  add_up<<<1, n, 0, s.second>>>(s.a, s.b);  // finds race in wrong_stream_waited_for
}
CASE(event_recorded_too_soon) {
  Stage s;
  cudaEventRecord(s.event, s.first);
  twice<<<1, n, 0, s.first>>>(s.a, s.b);  // finds race in event_recorded_too_soon
  cudaStreamWaitEvent(s.second, s.event);
  twice<<<1, n, 0, s.second>>>(s.b, s.c);  // finds race in event_recorded_too_soon
}

__constant__ int factor;
__global__ void scale(int* data) { data[threadIdx.x] *= factor; }
CASE(constant_changed_too_soon) {
  Stage s;
  scale<<<1, n, 0, s.first>>>(s.a);  // finds race in constant_changed_too_soon
  const auto kind = cudaMemcpyHostToDevice;
  cudaMemcpyToSymbolAsync(factor, s.host, 4, 0, kind, s.second);  // finds race in constant_changed_too_soon
}

/// The second kernel reads what the first wrote, and `order` comes between their launches.
template <class Order>
static void chain(Order order, unsigned flags = cudaStreamDefault) {
  Stage s(flags);
  twice<<<1, n, 0, s.first>>>(s.a, s.b);
  cudaEventRecord(s.event, s.first);
  order(s);
  twice<<<1, n, 0, s.second>>>(s.b, s.c);
}
CASE(stream_waits_for_event) {
  chain([](Stage& s) { cudaStreamWaitEvent(s.second, s.event); });
}
CASE(host_waits_for_event) {
  chain([](Stage& s) { cudaEventSynchronize(s.event); });
}
CASE(host_waits_for_stream) {
  chain([](Stage& s) { cudaStreamSynchronize(s.first); });
}
CASE(host_waits_for_device) {
  chain([](Stage&) { cudaDeviceSynchronize(); });
}
CASE(host_polls) {
  chain([](Stage& s) {
    while (cudaStreamQuery(s.first) == cudaErrorNotReady) {
    }
  });
}
CASE(default_stream_in_between) {
  chain([](Stage& s) { cudaEventRecord(s.event); });
}
CASE(default_stream_waits_for_nothing) {
  chain([](Stage&) {
    cudaEvent_t never_recorded;
    cudaEventCreate(&never_recorded);
    cudaStreamWaitEvent(nullptr, never_recorded);
  });
}
CASE(copy_within_the_host) {
  chain([](Stage& s) { cudaMemcpyAsync(s.host, s.host + 1, sizeof(int), cudaMemcpyHostToHost, s.first); });
}
CASE(download_to_pageable_memory) {
  chain([](Stage& s) {
    int value;
    cudaMemcpyAsync(&value, s.b, sizeof value, cudaMemcpyDeviceToHost, s.first);
  });
}
CASE(through_a_third_stream) {
  chain(
      [](Stage& s) {
        cudaStream_t third;
        cudaStreamCreate(&third);
        cudaStreamWaitEvent(third, s.event);
        cudaEventRecord(s.event);
        cudaStreamWaitEvent(s.second, s.event);
      },
      cudaStreamNonBlocking);
}
CASE(host_function_signals) {
  chain([](Stage& s) {
    static std::atomic<bool> is_done;
    cudaLaunchHostFunc(
        s.first, [](void*) { is_done = true; }, nullptr);
    while (!is_done) {
    }
  });
}

// Neighbouring chunks share a word, and their uploads overlap by a halo.
__global__ void blur(const char* in, char* out) { out[threadIdx.x] = in[threadIdx.x] + in[threadIdx.x + 2]; }
CASE(chunks_with_halos_in_forty_streams) {
  Stage s;
  char *host = reinterpret_cast<char*>(s.host), *in = reinterpret_cast<char*>(s.a.data);
  for (int start = 0; start < 40 * 25; start += 25) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMemcpyAsync(in + start, host + start, 27, cudaMemcpyHostToDevice, stream);
    blur<<<1, 25, 0, stream>>>(in + start, reinterpret_cast<char*>(s.b.data) + start);
    cudaStreamDestroy(stream);
  }
}
CASE(one_total_for_two_streams) {
  Stage s;
  cudaMemset(s.c, 0, sizeof(int));
  add_up<<<1, n, 0, s.first>>>(s.a, s.c);
  add_up<<<1, n, 0, s.second>>>(s.b, s.c);
  cudaMemcpy(s.host, s.c, sizeof(int), cudaMemcpyDeviceToHost);
}

__global__ void lower(const int* in, int* least, int by) {
  if (in[threadIdx.x] - by < *least) atomicMin(least, in[threadIdx.x] - by);
}
CASE(one_minimum_for_two_streams) {
  Stage s;
  lower<<<1, n, 0, s.first>>>(s.a, s.c, 300);
  lower<<<1, n, 0, s.second>>>(s.b, s.c, 400);
}

__global__ void post(volatile int* flag) {
  __threadfence_system();
  *flag = -1;
}
__global__ void await(volatile int* flag) {
  while (*flag != -1) {
  }
}
CASE(kernel_waits_for_a_flag) {
  chain([](Stage& s) {
    post<<<1, 1, 0, s.first>>>(s.c);
    await<<<1, 1, 0, s.second>>>(s.c);
  });
}
CASE(host_waits_for_a_flag) {
  chain([](Stage& s) {
    post<<<1, 1, 0, s.first>>>(s.host);
    twice<<<1, n, 0, s.second>>>(s.a, s.c);
    cudaStreamSynchronize(s.second);
    while (*static_cast<volatile int*>(s.host) != -1) {
    }
  });
}

__global__ void add_three_fields(const int4* in, int* out) {
  const int4 fields = in[threadIdx.x];
  out[threadIdx.x] = fields.x + fields.y + fields.z;
}
__global__ void set_fourth_field(int4* data) { data[threadIdx.x].w = -1; }
CASE(a_field_for_each_stream) {
  Stage s;
  add_three_fields<<<1, n / 4, 0, s.first>>>(reinterpret_cast<int4*>(s.a.data), s.b);
  set_fourth_field<<<1, n / 4, 0, s.second>>>(reinterpret_cast<int4*>(s.a.data));
}

CASE(thrust_in_two_streams) {
  Stage s;
  thrust::sort(thrust::cuda::par.on(s.first), s.a.data, s.a.data + n);
  s.host[0] = thrust::reduce(thrust::cuda::par.on(s.second), s.a.data, s.a.data + n);
}
