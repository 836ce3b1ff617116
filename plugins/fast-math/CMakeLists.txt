leeway_library(fast_math SOURCES fast_math.cpp PUBLIC leeway_technique PRIVATE fmt::fmt)
