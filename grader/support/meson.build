support_deps = [fmt_dep, threads_dep, dependency('libxxhash')]
support_dep = declare_dependency(
  include_directories: grader_includes,
  dependencies: support_deps,
  link_with: static_library(
    'support',
    ['allowance.cpp', 'descriptor.cpp', 'digest.cpp', 'environment.cpp', 'errors.cpp', 'files.cpp', 'huge_pages.cpp', 'include_lines.cpp', 'parallel.cpp', 'scratch_paths.cpp', 'text.cpp', 'thread_budget.cpp', 'tokens.cpp'],
    include_directories: grader_includes,
    dependencies: [support_deps, dependency('libutf8proc')],
  ),
)

# Apart from the rest, so that the student's process does not load its library.
decoding_library = static_library(
  'decoding',
  'decoding.cpp',
  include_directories: grader_includes,
  dependencies: dependency('wxwidgets', modules: ['base'], include_type: 'system'),
)

# Among a target's sources, embed.process('page.css') gives it "page.css.hpp".
embed = generator(find_program('embed.sh'), output: '@PLAINNAME@.hpp', arguments: '@INPUT@', capture: true)
