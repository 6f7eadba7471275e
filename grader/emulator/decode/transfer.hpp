#pragma once

// What the decoders of all instructions that reach memory share.

#include "emulator/decode/statement.hpp"
#include "emulator/execute/access.hpp"

namespace cugrade::emulator {

/// Generic if the instruction names none.
Space take_space(Statement& statement);
/// No launch has clusters, so a cluster is one block.
std::optional<Scope> take_scope(Statement& statement);
/// Drops the modifiers that speak to the caches, and the last operand if that is a cache policy.
void skip_cache_hints(Statement& statement);

/// Reads an address that must lie in shared memory, and may be given as a generic one.
AddressOperand shared_address(Statement& statement, Space given_in);
/// The base plus the offset.
Value whole_address(Statement& statement, AddressOperand address);

void emit_access(Statement& statement, const Handlers& handlers, const AccessForm& form,
                 AddressOperand address, std::span<const Value> results, std::vector<Value> sources);
/// For an access of `form`'s size that is carried out in smaller parts.
void emit_alignment_check(Statement& statement, const AccessForm& form, AccessKind kind,
                          AddressOperand address);

}  // namespace cugrade::emulator
