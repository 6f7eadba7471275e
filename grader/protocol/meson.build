# Only headers, and no pkg-config file.
cpp.has_header('cereal/cereal.hpp', required: true)

protocol_dep = declare_dependency(
  dependencies: score_dep,
  link_with: static_library('protocol', ['channel.cpp', 'experiment.cpp', 'link.cpp', 'link_messages.cpp', 'trail.cpp'], dependencies: score_dep),
)
