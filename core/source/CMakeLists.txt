leeway_library(source PUBLIC leeway_job leeway_workload)
