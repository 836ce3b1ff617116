leeway_library(technique PUBLIC leeway_source)
