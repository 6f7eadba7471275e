foreach script : ['failed_write', 'first_release', 'kill_and_resume', 'other_cluster', 'own_course', 'slurm']
  test('class ' + script, find_program(script + '_test'), args: cugrade, depends: testkit_programs, timeout: 600)
endforeach
