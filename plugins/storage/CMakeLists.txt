leeway_library(storage SOURCES storage.cpp PUBLIC leeway_technique PRIVATE fmt::fmt)
