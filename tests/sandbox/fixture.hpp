#pragma once

#include <gmock/gmock.h>
#include <sys/socket.h>

#include "sandbox/locations.hpp"
#include "sandbox/mechanism.hpp"
#include "sandbox/process.hpp"
#include "support/descriptor.hpp"
#include "support/errors.hpp"

namespace cugrade::sandbox {

inline Command probe(const std::string& action, const std::string& argument = "") {
  return {.arguments = {install_prefix() ? *install_prefix() / "bin/probe" : Path(CUGRADE_PROBE), action,
                        argument}};
}

inline Command shell(const std::string& script) { return {.arguments = {"sh", "-c", script}}; }

/// With no mechanism, only the user's own code runs.
inline Confinement as_program(const Limits& limits = {}) {
  return {.limits = limits, .author = mechanism() == Mechanism::none ? Author::user : Author::someone_else};
}

inline Confinement as_compiler(const Limits& limits = {}) {
  return {.limits = limits, .author = as_program().author, .child_processes = true};
}

struct SocketPair {
  SocketPair() {
    int ends[2];
    checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "create a socket");
    ours = Descriptor(ends[0]);
    theirs = Descriptor(ends[1]);
  }

  Descriptor ours;
  Descriptor theirs;
};

}  // namespace cugrade::sandbox
