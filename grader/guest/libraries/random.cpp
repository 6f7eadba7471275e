// cuRAND's host API. The toolkit's own library can make a generator on the host, with no card, and that gives
// the device's sequence. So a generator for the device is one of those, and its numbers are sent on. Calls
// that only set a generator up go straight to the toolkit's library.

#include <dlfcn.h>

#include "guest/cudart/call.hpp"
#include "guest/libraries/catalogue.hpp"

namespace cugrade::guest::libraries {
namespace {

constexpr Library curand{{101, "CURAND_STATUS_NOT_INITIALIZED"},
                         {104, "CURAND_STATUS_OUT_OF_RANGE"},
                         {103, "CURAND_STATUS_TYPE_ERROR"},
                         203,
                         201};
constexpr Status length_not_multiple{105, "CURAND_STATUS_LENGTH_NOT_MULTIPLE"};

/// The streams of the generators that are for the device.
class DeviceGenerators {
 public:
  static DeviceGenerators& all() {
    static auto* const only = new DeviceGenerators;
    return *only;
  }

  std::optional<Handle> stream_of(void* generator) {
    const std::lock_guard lock(mutex_);
    const auto found = streams_.find(generator);
    return found == streams_.end() ? std::nullopt : std::optional(found->second);
  }
  void set(void* generator, Handle stream) {
    const std::lock_guard lock(mutex_);
    streams_[generator] = stream;
  }
  bool remove(void* generator) {
    const std::lock_guard lock(mutex_);
    return streams_.erase(generator) > 0;
  }

 private:
  std::mutex mutex_;
  std::map<void*, Handle> streams_;
};

/// Calls the toolkit's function, which the program has loaded.
template <class... Arguments>
void call_on_the_host(const Call& call, const std::string& name, Arguments... arguments) {
  int status = 0;
  {
    const InsideRuntime inside;
    static void* const library = dlopen("libcurand.so.10", RTLD_LAZY | RTLD_NOLOAD);
    void* const function = library != nullptr ? dlsym(library, name.c_str()) : nullptr;
    if (function == nullptr) call.lack_support("of this toolkit");
    status = reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }
  if (status == curand.not_created.code) call.refuse(curand.not_created, Reason::not_created, "generator");
  if (status == curand.not_supported.code) call.refuse(curand.not_supported, Reason::wrong_generator);
  if (status != 0) throw Failure{status};
}

void create_generator(const Call& call, void** generator, int kind) {
  call.open();
  call_on_the_host(call, "curandCreateGeneratorHost", generator, kind);
  DeviceGenerators::all().set(*generator, 0);
}

void destroy_generator(const Call& call, void* generator) {
  if (DeviceGenerators::all().remove(generator)) call.close();
  call_on_the_host(call, call.name, generator);
}

void set_generator_stream(const Call& call, void* generator, Handle stream) {
  if (!DeviceGenerators::all().stream_of(generator))
    return call_on_the_host(call, call.name, generator, stream);
  DeviceGenerators::all().set(generator, stream);
}

template <class... Parameters>
struct Distribution {
  static void generate(const Call& call, void* generator, void* output, std::size_t count,
                       Parameters... parameters) try {
    const std::optional<Handle> stream = DeviceGenerators::all().stream_of(generator);
    if (!stream) return call_on_the_host(call, call.name, generator, output, count, parameters...);
    Deposit deposit{vector_at("outputPtr", output, call.type, static_cast<std::int64_t>(count))};
    std::string numbers(deposit.fits() ? deposit.size() : 0, 0);
    deposit.from = address_of(numbers.data());
    if (deposit.fits()) call_on_the_host(call, call.name, generator, numbers.data(), count, parameters...);
    if (count > 0) call.run(*stream, {deposit});
  } catch (const Failure& failure) {
    if (failure.status != length_not_multiple.code) throw;
    // Normal numbers come in pairs. A quasi-random generator's come in as many as it has dimensions.
    const bool is_odd = sizeof...(Parameters) == 2 && count % 2 != 0;
    call.refuse(length_not_multiple, is_odd ? Reason::not_a_multiple : Reason::bad_value, "n",
                static_cast<std::int64_t>(count), 2);
  }
};

}  // namespace

void offer_random(Search& search) {
  using enum Type;
  search.offer<curand, "curandCreateGenerator", create_generator>();
  search.offer<curand, "curandDestroyGenerator", destroy_generator>();
  search.offer<curand, "curandSetStream", set_generator_stream>();
  search.offer<curand, "curandGenerate", &Distribution<>::generate, i32>();
  search.offer<curand, "curandGenerateLongLong", &Distribution<>::generate, i64>();
  search.offer<curand, "curandGenerateUniform", &Distribution<>::generate, f32>();
  search.offer<curand, "curandGenerateUniformDouble", &Distribution<>::generate, f64>();
  search.offer<curand, "curandGenerateNormal", &Distribution<float, float>::generate, f32>();
  search.offer<curand, "curandGenerateNormalDouble", &Distribution<double, double>::generate, f64>();
  search.offer<curand, "curandGenerateLogNormal", &Distribution<float, float>::generate, f32>();
  search.offer<curand, "curandGenerateLogNormalDouble", &Distribution<double, double>::generate, f64>();
  search.offer<curand, "curandGeneratePoisson", &Distribution<double>::generate, i32>();
}

}  // namespace cugrade::guest::libraries
