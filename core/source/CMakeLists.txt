leeway_library(source SOURCES site.cpp PUBLIC leeway_job leeway_workload)
