leeway_library(model PUBLIC leeway_job)
