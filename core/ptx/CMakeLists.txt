# The window and the emulator both load this library, so it does without LLVM.
leeway_library(ptx
  SOURCES analysis.cpp cfg.cpp contents.cpp lexer.cpp liveness.cpp module.cpp names.cpp operand_parser.cpp parser.cpp
          scopes.cpp types.cpp values.cpp
  PUBLIC leeway_job)
