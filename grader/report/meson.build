report_deps = [score_yaml_dep, rubric_dep]
report_dep = declare_dependency(
  dependencies: report_deps,
  link_with: static_library(
    'report',
    [
      'classroom50.cpp',
      'github.cpp',
      'html.cpp',
      'html_charts.cpp',
      'html_report.cpp',
      'status_line.cpp',
      'terminal.cpp',
      'wording.cpp',
    ],
    embed.process('templates/page.css', 'templates/page.html', 'templates/report.css'),
    dependencies: [report_deps, json_dep],
  ),
)

class_report_deps = [report_dep, classroom_dep]
class_report_dep = declare_dependency(
  dependencies: class_report_deps,
  link_with: static_library(
    'class_report',
    ['class_files.cpp', 'derived_files.cpp', 'class_report.cpp', 'class_summary.cpp', 'gradebook.cpp'],
    embed.process('templates/class.css'),
    dependencies: class_report_deps,
    override_options: ['optimization=1'],
  ),
)
