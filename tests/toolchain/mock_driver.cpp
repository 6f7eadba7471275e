// libcuda and NVML for three cards: 0 is busy, 1 is idle, and 2 is too old for any supported toolkit.
// CUDA_VISIBLE_DEVICES can be one digit, MOCK_CUDA is the driver's version, and MOCK_BROKEN fails cuInit.
// With MOCK_EXCLUSIVE the cards are in exclusive-process mode.

#include <cstdlib>
#include <cstring>

namespace {

constexpr const char* names[] = {"Mock H100", "Mock T4", "Mock K80"};
constexpr int capabilities[] = {90, 75, 37};
int handles[] = {0, 1, 2};

template <class Value>
int answer(Value* place, Value value) {
  *place = value;
  return 0;
}

const char* visible() { return std::getenv("CUDA_VISIBLE_DEVICES"); }

}  // namespace

extern "C" {
int cuInit(unsigned /*flags*/) { return std::getenv("MOCK_BROKEN") != nullptr ? 999 : 0; }
int cuDriverGetVersion(int* version) { return answer(version, std::atoi(std::getenv("MOCK_CUDA"))); }
int cuDeviceGetCount(int* count) { return answer(count, visible() != nullptr ? 1 : 3); }
int cuDeviceGet(int* device, int ordinal) {
  return answer(device, visible() != nullptr ? std::atoi(visible()) : ordinal);
}
int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) { return answer(bytes, std::size_t{16} << 30); }

int cuDeviceGetName(char* name, int size, int device) {
  std::strncpy(name, names[device], size);
  return 0;
}

int cuDeviceGetUuid(char* uuid, int device) {
  std::memset(uuid, 0xa0 + device, 16);
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  return answer(value, attribute == 75 ? capabilities[device] / 10 : capabilities[device] % 10);
}

int nvmlInit_v2() { return 0; }
int nvmlDeviceGetHandleByUUID(const char* uuid, int** device) {
  return answer(device, &handles[uuid[5] - '0']);
}
int nvmlDeviceGetMemoryInfo(int* /*device*/, unsigned long long* memory) {
  return answer(&memory[1], 8ULL << 30);
}
int nvmlDeviceGetComputeMode(int* /*device*/, int* mode) {
  return answer(mode, std::getenv("MOCK_EXCLUSIVE") != nullptr ? 3 : 0);
}
int nvmlDeviceGetUtilizationRates(const int* device, unsigned* busy) {
  return answer(busy, *device == 0 ? 95U : 0U);
}
}
