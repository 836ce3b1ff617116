leeway_library(ptx PUBLIC leeway_job)
