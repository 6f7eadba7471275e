#include "device/scripted_guest.hpp"

#include "device/server.hpp"
#include "emulator/memory.hpp"
#include "protocol/library_jobs.hpp"
#include "protocol/wire.hpp"

namespace cugrade::device {
namespace {

using namespace protocol;

struct ScriptedPipe : Pipe {
  explicit ScriptedPipe(std::string_view script) : unread(script) {}

  void read(void* place, std::size_t size) override {
    if (size > unread.size()) throw HungUp();
    unread.remove_prefix(unread.copy(static_cast<char*>(place), size));
  }
  void write(const void* bytes, std::size_t size) override {
    written.append(static_cast<const char*>(bytes), size);
  }

  std::string_view unread;
  std::string written;
};

constexpr std::string_view script_ptx = R"(.version 8.0
.target sm_75
.address_size 64
.entry mark(.param .u64 place) {
  .reg .b64 %a;
  ld.param.u64 %a, [place];
  st.global.u32 [%a], 7;
  ret;
})";

// A device gives out the same addresses and handles in every run.
constexpr Address on_device = emulator::Memory::first_device_address + (256 << 20);
constexpr Address pinned = emulator::Memory::first_host_address;
constexpr Address on_host = 0x7000'0ff0;
constexpr Handle binary = 1, kernel = 2, pool = 0x5b0000000000, stream = 0x5c0000000040, event = stream + 64;
constexpr unsigned any_direction = 4;

std::string called(Command command) { return framed(Call{std::move(command)}); }

std::vector<std::string> setting_up() {
  return {framed(AddBinary{binary, AddBinary::Form::ptx, 0x1000, script_ptx.size()}),
          framed(AddSymbol{AddSymbol::Kind::kernel, binary, kernel, "mark"}),
          called(AskDevice{AskDevice::Topic::properties}),
          called(SetDevice{}),
          called(SetSetting{Setting::limit, 4096}),
          called(Profile{}),
          called(Allocate{Storage::device, {1024}}),
          called(Allocate{Storage::pinned, {1024}}),
          called(Allocate{Storage::device, {8, 2, 2}, true}),
          called(Register{on_host, 9000, true}),
          framed(DeclareArgument{on_device, 0xff}),
          called(GetSetting{Setting::memory}),
          called(LoadBinary{binary}) + std::string(script_ptx),
          framed(DescribeKernel{kernel}),
          called(AskKernel{AskKernel::Topic::attributes, kernel}),
          called(SetKernel{kernel, 128}),
          called(CreateStream{}),
          called(CreateEvent{})};
}

std::vector<std::string> working() {
  const std::string place(reinterpret_cast<const char*>(&on_device), sizeof on_device);
  // The kernel's result stays on the device.
  return {
      called(Copy{Copy::Form::range, {on_device}, {0x2000}, {4, 1, 1}, any_direction}) + "abcd",
      called(Copy{Copy::Form::box, {on_device, 16, 4}, {on_host, 8, 2}, {8, 2, 2}, any_direction, stream}),
      called(Fill{{pinned, 64}, 1, {32, 2, 1}}),
      called(Copy{Copy::Form::rows, {0x2000, 8}, {pinned, 8}, {8, 2, 1}, any_direction}),
      called(Launch{kernel, {.grid = {2}, .block = {1}, .stream = stream}, place}),
      framed(HostDeed{HostDeed::Kind::write, pinned, 8, {16}}),
      framed(HostDeed{.kind = HostDeed::Kind::assignment, .stack = {16}, .variable = "v"}),
      called(RecordEvent{event, stream}),
      called(WaitForEvent{0, event}),
      called(HostFunction{stream, 0x3000}),
      called(Synchronize{Awaited::stream, stream}) + framed(Resume{}),
      called(Poll{Awaited::event, event}),
      called(AskStream{AskStream::Topic::flags, stream}),
      called(AskMemory{AskMemory::Topic::attributes, pinned}),
      framed(Sleep{1000}),
      framed(HostWork{10}),
      framed(RunUnwatched{}),
      called(Allocate{Storage::managed, {64}}),
      called(Prefetch{pinned + (512 << 10), 64, true}),
      called(TimeEvents{event, event})};
}

std::vector<std::string> with_graphs() {
  constexpr Handle step = Handle{1} << 32, graph = 0x5d00'0000'0000 + step, executable = graph + step,
                   object = 0x5cff'0000'0040;
  const Fill fill{{on_device, 8}, 1, {8, 1, 1}, stream, 4};
  return {called(ExchangeCaptureMode{}),
          called(BeginCapture{stream}),
          called(fill),
          called(AskCapture{stream, {on_host, 1}}),
          called(SteerCapture{stream, {graph + 1}}),
          called(EndCapture{stream}),
          called(AddNode{graph, {}, NoWork{}}),
          called(ChangeEdges{graph, {graph + 1}, {graph + 2}}),
          called(AskGraph{AskGraph::Topic::edge_ends, graph, 0, {on_host, 2}}),
          called(Instantiate{graph}),
          called(SetNode{executable, graph + 1, fill}),
          called(EnableNode{executable, graph + 1, true}),
          called(UpdateExecutable{executable, graph}),
          called(UploadGraph{executable, stream}),
          called(LaunchGraph{executable, stream}),
          called(CreateGraph{0, graph}),
          called(CreateCondition{graph}),
          called(AskGraphMemory{}),
          called(CreateUserObject{{0, 0x3000}, 1, 1}),
          called(ReferToUserObject{object, 1, graph}),
          called(DestroyInGraphs{DestroyInGraphs::Thing::graph, graph})};
}

std::vector<std::string> with_textures() {
  constexpr Handle array = 0x5b80'0000'0000, texture = 1;
  return {
      called(AllocateArray{ArrayShape{{{8}}, 0, {4, 4}}}),
      called(AskArray{array}),
      called(Copy{
          Copy::Form::rows, {.address = array, .is_array = true}, {on_device, 4}, {4, 4, 1}, any_direction}),
      called(CreateTexture{false, TextureResource{0, array}, Sampling{}, TextureView{}}),
      called(AskTexture{texture}),
      called(DestroyTexture{texture}),
      called(FreeArray{array})};
}

std::vector<std::string> with_libraries() {
  using namespace library;
  const auto matrix = [](Address offset, library::Type type = library::Type::f32) {
    return Array{"A", on_device + offset, type, {2, 2, 1}, {1, 2, 0}};
  };
  const Array one{.name = "alpha", .bytes = std::string("\0\0\x80\x3f", 4)};
  const Terms terms{one, matrix(64), one, matrix(128), matrix(192)};
  Array triangle = matrix(64);
  triangle.part = Array::Part::lower;
  const auto work = [](Routine routine) {
    return called(LibraryWork{"cublasSgemm", to_wire(Job{std::move(routine)}), stream});
  };
  return {called(OpenLibrary{}),
          work(Sum{terms}),
          work(Product{terms}),
          work(Solution{one, triangle, matrix(128)}),
          work(Factoring{{matrix(64)}}),
          work(Transform{matrix(256, library::Type::c32), matrix(320, library::Type::c32)}),
          called(CloseLibrary{})};
}

std::vector<std::string> ending() {
  return {called(DestroyEvent{event}),
          called(DestroyStream{stream}),
          called(Free{Storage::registered, on_host}) + framed(Resume{}) + framed(Resume{}) + framed(Resume{}),
          called(Free{Storage::pinned, pinned}),
          called(TrimPool{pool}),
          framed(FlushPrints{}),
          called(Reset{}),
          called(Allocate{Storage::device, {1}}),
          framed(Leave{}) + std::string(sizeof(std::uint64_t), '\0')};
}

}  // namespace

Served serve_script(std::string_view script, const Experiment& experiment) {
  const Descriptor link = make_link_file();
  const Descriptor record = memory_file();
  ScriptedPipe pipe(script);
  serve(experiment, pipe, link.get(), record.get());
  return {std::move(pipe.written), decode_report(read_from_start(record.get(), longest_report))};
}

std::string framed(ToDevice::Body body) {
  ScriptedPipe pipe("");
  pipe.send(encode(ToDevice{std::move(body), {"f", {16}}, true}));
  return pipe.written;
}

std::vector<std::string> honest_script(bool is_traced) {
  std::vector<std::string> steps;
  if (is_traced) {
    steps = {framed(ReadClock{}), framed(ReadEntropy{8}), framed(ReadProcessId{}), framed(NotePrint{}),
             framed(NoteLastError{})};
  }
  for (const auto& part :
       {setting_up(), working(), with_graphs(), with_textures(), with_libraries(), ending()})
    steps.insert(steps.end(), part.begin(), part.end());
  return steps;
}

}  // namespace cugrade::device
