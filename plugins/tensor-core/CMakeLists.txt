leeway_library(tensor_core SOURCES tensor_core.cpp PUBLIC leeway_technique PRIVATE fmt::fmt)
