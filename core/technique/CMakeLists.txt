leeway_library(technique
  SOURCES clones.cpp code.cpp composer.cpp declaration_edits.cpp edit.cpp patch.cpp plan.cpp resolver.cpp
          statement_edits.cpp technique.cpp
  PUBLIC leeway_source
  PRIVATE fmt::fmt)
