time_zone: America/Detroit
roster: roster.csv
missing: zero
late: {percent_per_day: 10}
assignments:
  twice: {due: 2027-02-03, grade_item: Lab 1, out_of: 30}
