# cmake/Sanitize.cmake links this into every program. Other builds only list it for clang-tidy.
add_library(sanitizer_options OBJECT EXCLUDE_FROM_ALL options.cpp)
target_compile_definitions(sanitizer_options PRIVATE LEEWAY_REPORTS="${PROJECT_BINARY_DIR}/reports")
