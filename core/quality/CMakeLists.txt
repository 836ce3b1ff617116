leeway_library(quality PUBLIC leeway_job)
