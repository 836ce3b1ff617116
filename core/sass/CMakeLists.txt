leeway_library(sass SOURCES disassembler.cpp parser.cpp registers.cpp PUBLIC leeway_ptx leeway_support PRIVATE leeway_install)
