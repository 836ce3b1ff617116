leeway_library(display
  SOURCES array_form.cpp colour_map.cpp error_scale.cpp figure_words.cpp pixels.cpp
  PUBLIC leeway_explore
  PRIVATE fmt::fmt)
