// A program whose first argument says how to behave.

#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

__global__ void store(int* where) { *where = 1; }

static void crash(volatile int* nowhere) { *nowhere = 1; }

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
  if (mode == "graph") {
    cudaGraph_t graph;
    cudaGraphCreate(&graph, 0);
  }
  if (mode == "fault") {
    store<<<1, 1>>>(&argc);
    cudaDeviceSynchronize();
  }
}
