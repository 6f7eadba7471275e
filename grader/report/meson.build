report_deps = [score_yaml_dep, rubric_dep, feedback_dep]
report_dep = declare_dependency(
  dependencies: report_deps,
  link_with: static_library(
    'report',
    [
      'classroom50.cpp',
      'github.cpp',
      'gradescope.cpp',
      'html.cpp',
      'html_charts.cpp',
      'html_report.cpp',
      'profile_page.cpp',
      'profile_pictures.cpp',
      'profile_terminal.cpp',
      'profile_words.cpp',
      'status_line.cpp',
      'terminal.cpp',
      'walkthrough_page.cpp',
      'walkthrough_pictures.cpp',
      'walkthrough_terminal.cpp',
      'walkthrough_words.cpp',
      'wording.cpp',
    ],
    embed.process('templates/page.css', 'templates/page.html', 'templates/profile.css', 'templates/report.css'),
    embed.process('templates/walkthrough.css'),
    dependencies: [report_deps, json_dep],
  ),
)
