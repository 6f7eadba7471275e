// Making and destroying graphs, and the user objects that live as long as they do.

#include <climits>

#include "device/graphs/state.hpp"

namespace cugrade::device {
namespace {

// The queue runs in order, so every launch that could use the object is over by then.
void destroy_if_unused(Handle handle, Context& context) {
  auto& objects = graphs_of(context).user_objects;
  const UserObject object = objects.at(handle);
  if (object.references + object.references_in_graphs > 0) return;
  objects.erase(handle);
  context.keep_device_moving();
  context.enqueue_aside([&context, object] { context.guest.send_and_wait(object.destructor); });
}

void destroy_node(Handle handle, Context& context) {
  GraphTable& table = graphs_of(context).table;
  const std::vector<Handle> bodies = table.node(handle).bodies;
  Graph& graph = table[graph_of(handle)];
  require(!table.is_unique(graph), Reason::graph_owns_memory, cudaErrorNotSupported);
  graph.nodes.erase(number_of(handle));
  for (auto& [number, node] : graph.nodes) std::erase(node.after, number_of(handle));
  for (const Handle body : bodies) destroy_graph(body, context);
}

}  // namespace

GraphState& graphs_of(Context& context) {
  if (!context.graphs) context.graphs = std::make_shared<GraphState>(context.streams);
  return *context.graphs;
}

Executable& GraphState::executable(Handle handle) {
  const auto found = executables.find(handle);
  require(found != executables.end(), Reason::unknown_executable);
  return found->second;
}

Graph& copy_graph(Graph& original, Graph::Owner owner, Handle parent, GraphState& state) {
  Graph& twin = state.table.copy(original, owner, parent);
  for (const Graph* member : state.table.family_of(twin)) {
    for (const auto& [object, count] : member->user_objects)
      state.user_objects.at(object).references_in_graphs += count;
  }
  return twin;
}

void destroy_graph(Handle handle, Context& context) {
  GraphState& state = graphs_of(context);
  std::set<Handle> released;
  for (const Graph* member : state.table.family_of(state.table[handle])) {
    for (const auto& [object, count] : member->user_objects) {
      state.user_objects.at(object).references_in_graphs -= count;
      released.insert(object);
    }
  }
  state.table.destroy(handle);
  for (const Handle object : released) destroy_if_unused(object, context);
}

void perform(const protocol::CreateGraph& command, ApiCall& call) {
  GraphState& state = graphs_of(call.context);
  require(command.flags == 0, Reason::unknown_flag);
  if (!command.original) return call.give(state.table.create(Graph::Owner::program).handle);
  Graph& original = state.table.graph(*command.original);
  require(!state.table.is_unique(original), Reason::graph_owns_memory, cudaErrorNotSupported);
  call.give(copy_graph(original, Graph::Owner::program, 0, state).handle);
}

void perform(const protocol::DestroyInGraphs& command, ApiCall& call) {
  using Thing = protocol::DestroyInGraphs::Thing;
  GraphState& state = graphs_of(call.context);
  if (command.thing == Thing::node) return destroy_node(command.handle, call.context);
  if (command.thing == Thing::executable) {
    state.executable(command.handle);
    state.executables.erase(command.handle);
  } else {
    const Graph::Owner owner = state.table.graph(command.handle).owner;
    require(owner == Graph::Owner::program, Reason::graph_in_use,
            owner == Graph::Owner::capture ? cudaErrorIllegalState : cudaErrorInvalidValue);
  }
  destroy_graph(command.handle, call.context);
}

void perform(const protocol::CreateUserObject& command, ApiCall& call) {
  GraphState& state = graphs_of(call.context);
  require(command.flags == cudaUserObjectNoDestructorSync, Reason::unknown_flag);
  require(command.references > 0 && command.references <= INT_MAX && command.destructor.function != 0,
          Reason::unknown_user_object);
  const Handle handle = 0x5cff'0000'0000 + 64 * ++state.user_objects_made;
  state.user_objects[handle] = {command.destructor, command.references};
  call.give(handle);
}

void perform(const protocol::ReferToUserObject& command, ApiCall& call) {
  GraphState& state = graphs_of(call.context);
  require(state.user_objects.contains(command.object), Reason::unknown_user_object);
  require(command.count != 0 && command.count >= -INT_MAX && command.count <= INT_MAX,
          Reason::unknown_user_object);
  require((command.flags & ~cudaGraphUserObjectMove) == 0, Reason::unknown_flag);
  UserObject& object = state.user_objects.at(command.object);
  const auto changed = [](std::uint64_t held, std::int64_t change) {
    require(static_cast<std::int64_t>(held) + change >= 0, Reason::unknown_user_object);
    return held + change;
  };
  if (command.graph) {
    auto& held = state.table.graph(*command.graph).user_objects;
    const std::uint64_t count =
        changed(held.contains(command.object) ? held.at(command.object) : 0, command.count);
    if (command.flags != 0) object.references = changed(object.references, -command.count);
    object.references_in_graphs += command.count;
    held[command.object] = count;
    if (count == 0) held.erase(command.object);
  } else {
    object.references = changed(object.references, command.count);
  }
  destroy_if_unused(command.object, call.context);
}

}  // namespace cugrade::device
