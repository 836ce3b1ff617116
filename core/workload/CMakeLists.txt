leeway_library(workload PUBLIC leeway_job leeway_quality)
