leeway_library(register_cap SOURCES register_cap.cpp PUBLIC leeway_technique PRIVATE fmt::fmt)
