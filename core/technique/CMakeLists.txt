leeway_library(technique
  SOURCES aliases.cpp buffer_pointers.cpp clones.cpp code.cpp composer.cpp declaration_edits.cpp edit.cpp helper_edits.cpp mirrors.cpp patch.cpp
          plan.cpp resolver.cpp retype_edits.cpp
          statement_edits.cpp technique.cpp
  PUBLIC leeway_source
  PRIVATE fmt::fmt)
