leeway_library(compile PUBLIC leeway_job leeway_workload)
