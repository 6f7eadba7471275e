# Tries one thing from inside the sandbox and says how it went.
sandbox_probe = executable('probe', 'probe.cpp', dependencies: threads_dep, override_options: test_options + 'b_sanitize=none')

sandbox_test = executable(
  'sandbox_test',
  ['companion_test.cpp', 'fair_clock_test.cpp', 'isolation_test.cpp', 'limits_test.cpp', 'process_test.cpp', 'user_id_test.cpp'],
  cpp_args: '-DCUGRADE_PROBE="@0@"'.format(sandbox_probe.full_path()),
  dependencies: [test_dep, feedback_dep],
  override_options: test_options,
)

test('sandbox', sandbox_test, depends: sandbox_probe, timeout: 600)
foreach mechanism : ['landlock-1', 'bubblewrap', 'none']
  test('sandbox with ' + mechanism, sandbox_test, env: {'CUGRADE_SANDBOX': mechanism}, depends: sandbox_probe, timeout: 600)
endforeach
foreach mechanism : ['', 'landlock-1', 'bubblewrap']
  test(
    ('sandbox as an ordinary user ' + mechanism).strip(),
    find_program('as_ordinary_user'),
    args: [sandbox_test, warden, sandbox_probe],
    env: {'CUGRADE_SANDBOX': mechanism},
    timeout: 600,
  )
endforeach
test('sandbox with user-id', find_program('in_a_container'), args: [sandbox_test, warden, sandbox_probe], timeout: 600)
