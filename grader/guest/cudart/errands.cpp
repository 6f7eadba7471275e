#include "guest/cudart/errands.hpp"

#include <driver_types.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <iostream>

#include "guest/cudart/page_watch.hpp"

namespace cugrade::guest {
namespace {

char* pointer_to(protocol::Address address) { return reinterpret_cast<char*>(address); }

void* mapped(void* address, std::size_t size, int flags, int file, std::uint64_t offset) {
  void* const pages = mmap(address, size, PROT_READ | PROT_WRITE, flags, file, offset);
  if (pages == MAP_FAILED) throw protocol::Breach("cannot map shared memory");
  return pages;
}

[[gnu::noinline, gnu::no_sanitize_address]] void copy_and_move(char* pages, char* address, std::size_t size) {
  // Word by word, since a sanitizer's memcpy would object to what lies around the registered range.
  const auto* words = reinterpret_cast<const volatile std::uint64_t*>(address);
  for (std::size_t i = 0; i < size / sizeof *words; ++i)
    reinterpret_cast<std::uint64_t*>(pages)[i] = words[i];
  if (mremap(pages, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, address) == MAP_FAILED)
    throw protocol::Breach("cannot move shared memory");
}

/// Puts `pages` in the place of those at `address`, with their content.
[[gnu::noinline]] void replace_pages(void* pages, protocol::Address address, std::size_t size) {
  // They may be of this very stack, so the frames that change meanwhile keep a page away.
  auto* const distance = static_cast<volatile char*>(__builtin_alloca(getpagesize()));
  copy_and_move(static_cast<char*>(pages), pointer_to(address), size);
  *distance = 0;
}

struct Errands {
  protocol::Pipe& pipe;
  const LoadedObject& submission;

  void resume() const { pipe.send(protocol::encode(protocol::ToDevice{protocol::Resume{}})); }

  void operator()(const protocol::MoveBytes& move) const {
    const std::size_t width = move.size[0];
    const protocol::Box link;
    move.to.value_or(link).for_each_row(move.size, move.from.value_or(link), [&](auto to, auto from) {
      if (!move.to) return pipe.write(pointer_to(from), width);
      if (!move.from) return pipe.read(pointer_to(to), width);
      std::memmove(pointer_to(to), pointer_to(from), width);
    });
  }

  void operator()(const protocol::Print& print) const {
    FILE* const stream = print.is_error ? stderr : stdout;
    std::fwrite(print.text.data(), 1, print.text.size(), stream);
    std::fflush(stream);
  }

  void operator()(const protocol::HostFunction& call) const {
    if (call.takes_the_stream) {
      using Callback = void (*)(cudaStream_t, cudaError_t, void*);
      reinterpret_cast<Callback>(call.function)(reinterpret_cast<cudaStream_t>(call.stream), cudaSuccess,
                                                pointer_to(call.data));
    } else {
      reinterpret_cast<cudaHostFn_t>(call.function)(pointer_to(call.data));
    }
    resume();
  }

  void operator()(const protocol::Share& share) const {
    const int file = protocol::link_descriptor;
    if (share.keeps_content) {
      replace_pages(mapped(nullptr, share.size, MAP_SHARED, file, share.offset), share.address, share.size);
    } else {
      mapped(pointer_to(share.address), share.size, MAP_SHARED | MAP_FIXED, file, share.offset);
    }
    // Closing pages of the stack would shut the watch itself out, if the program left them registered.
    constexpr std::uint64_t deepest = 64 << 20;
    const bool may_be_the_stack = share.address - reinterpret_cast<protocol::Address>(&file) < deepest;
    if (share.is_exclusive && !may_be_the_stack) watch_pages(share.address, share.size);
  }

  void operator()(const protocol::Unshare& unshare) const {
    forget_pages(unshare.address, unshare.size);
    if (!unshare.keeps_content) {
      munmap(pointer_to(unshare.address), unshare.size);
      return;
    }
    // The program may have freed the memory first.
    if (is_mapped(unshare.address, unshare.size))
      replace_pages(mapped(nullptr, unshare.size, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), unshare.address,
                    unshare.size);
    resume();
  }

  void operator()(const protocol::ListStaticPointers& range) const {
    std::vector<protocol::Address> pointers;
    for (const auto& words : submission.data) {
      for (const std::uintptr_t word : words) {
        if (word >= range.first && word < range.end && pointers.size() < protocol::ListStaticPointers::most)
          pointers.push_back(word);
      }
    }
    const std::uint64_t count = pointers.size();
    pipe.write(&count, sizeof count);
    pipe.write(pointers.data(), count * sizeof(protocol::Address));
  }

  void operator()(const protocol::Quit& /*quit*/) const {
    std::cout.flush();
    std::fflush(stdout);
    _exit(halted_status);
  }

  void operator()(const protocol::Welcome& /*welcome*/) const {}
  void operator()(const protocol::Done& /*done*/) const {}
};

}  // namespace

void run_errand(const protocol::ToGuest& errand, protocol::Pipe& pipe, const LoadedObject& program) {
  std::visit(Errands{pipe, program}, errand);
}

void give_up(protocol::Pipe& pipe) {
  try {
    pipe.send("");
  } catch (const protocol::Breach&) {
    // Then the device sees the damage for itself.
  }
  _exit(halted_status);
}

bool is_mapped(protocol::Address address, std::size_t size) {
  const protocol::Address first = address / getpagesize() * getpagesize();
  return address + size >= address && msync(pointer_to(first), address + size - first, MS_ASYNC) == 0;
}

}  // namespace cugrade::guest
