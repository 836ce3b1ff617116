# The cuda runner links this library, so it takes only header-only dependencies.
leeway_library(support
  SOURCES blob.cpp error.cpp files.cpp process.cpp stopping.cpp suggest.cpp worker.cpp
    user_files/advice.cpp user_files/text_file.cpp
  PUBLIC tl::expected Threads::Threads
  PRIVATE fmt::fmt-header-only)
