submission_deps = [feedback_dep, dependency('libarchive')]

submission_dep = declare_dependency(
  dependencies: submission_deps,
  link_with: static_library(
    'submission',
    [
      'archive.cpp',
      'archive_reader.cpp',
      'choice.cpp',
      'contents.cpp',
      'documents.cpp',
      'includes.cpp',
      'leftovers.cpp',
      'notebook.cpp',
      'repository.cpp',
      'saves.cpp',
      'snapshot.cpp',
      'tree.cpp',
    ],
    dependencies: [submission_deps, json_dep],
    link_with: decoding_library,
  ),
)
