// A program whose first argument says how to behave.

#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

__global__ void store(int* where) { *where = 1; }

static void crash(volatile int* nowhere) { *nowhere = 1; }

// Two ranges with a page in common, on the stack that the runtime is using.
static void register_locals() {
  int locals[3000] = {2, 3};
  cudaHostRegister(&locals[0], sizeof(int), 0);
  cudaHostRegister(&locals[1], sizeof locals - sizeof(int), 0);
  store<<<1, 1>>>(&locals[0]);
  cudaHostUnregister(&locals[0]);
  store<<<1, 1>>>(&locals[2999]);
  cudaHostUnregister(&locals[1]);
  printf("%d %d %d %d\n", locals[0], locals[1], locals[2999], cudaGetLastError());
}

static void use_the_device(const std::string& mode) {
  int* device = nullptr;
  cudaMalloc(&device, sizeof(int));
  if (mode == "device-pointer") *device = 2;
  if (mode == "scribble") pwrite(3, "some text of the program's own", 30, 0);
  if (mode == "close-link" && close(3) == 0) cudaMallocManaged(&device, sizeof(int));
  if (mode == "exit-in-callback")
    cudaLaunchHostFunc(
        nullptr, [](void*) { exit(3); }, nullptr);
  for (int i = 0; i < 3; ++i) store<<<1, 1>>>(device);
  cudaDeviceSynchronize();
}

extern "C" void launch_thrice() { use_the_device(""); }

// Before the worker can answer that it is loaded.
static const int lost_channel = getenv("CLOSE_CHANNEL") != nullptr ? close(5) : 0;

int main(int argc, char** argv) {
  const std::string mode = argv[1];
  if (mode == "echo") {
    char typed[16] = {}, given[16] = {};
    scanf("%15s", typed);
    fscanf(fopen("data/in.txt", "r"), "%15s", given);
    fprintf(stderr, "first\n");
    printf("%s %s\n", argv[2], typed);
    fprintf(fopen("out.txt", "w"), "%s!", given);
    return 7;
  }
  if (mode == "link") symlink(argv[2], "out.txt");
  if (mode == "crash") crash(nullptr);
  if (mode == "sleep") pause();
  if (mode == "nonsense" && send(5, "nonsense", 8, 0) > 0) pause();
  if (mode == "register") register_locals();
  if (mode == "device") use_the_device(argv[2]);
  if (mode == "device" && argc > 3) _exit(atoi(argv[3]));
  if (mode == "erase-notes" && pwrite(6, std::string(4096, 0).data(), 4096, 0) > 0) crash(nullptr);
  if (mode == "missing") {
    cudaFunction_t function;
    cudaGetFuncBySymbol(&function, reinterpret_cast<void*>(store));
  }
  if (mode == "fault") {
    store<<<1, 1>>>(&argc);
    cudaDeviceSynchronize();
  }
}
