# The programs install themselves, where grader/toolchain/installation.hpp looks for them.
foreach part : ['assignments', 'starter', 'reference']
  install_subdir(meson.project_source_root() / part, install_dir: 'share/cugrade/course')
endforeach
install_data('activate.sh', '../LICENSE', install_dir: 'share/cugrade')
