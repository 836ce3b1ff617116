leeway_test(job
  SOURCES array_test.cpp expression_test.cpp job_folder_test.cpp scalar_test.cpp step_walker_test.cpp
  LIBRARIES leeway_job)
