# The macros by which nvcc and its host compiler make themselves known, as NAME=VALUE words. Clang shows them to the
# user's files in place of its own. Without nvcc there are only those that the toolkit's version gives.
execute_process(
  COMMAND ${LEEWAY_CUDA_ROOT}/bin/nvcc -E -Xcompiler -dM --expt-relaxed-constexpr --extended-lambda -x cu /dev/null
  OUTPUT_VARIABLE nvccMacros ERROR_QUIET)
string(REGEX MATCHALL "#define (__(GNU[CG]|NVCC|CUDACC|CUDA_API)_[A-Z_]+|CUDA_DOUBLE_MATH_FUNCTIONS) [0-9]+\n"
  nvccMacros "${nvccMacros}")
list(TRANSFORM nvccMacros REPLACE "#define ([^ ]+) ([0-9]+)\n" "\\1=\\2")
list(FILTER nvccMacros EXCLUDE REGEX "_VER_(MAJOR|MINOR)__=")
list(SORT nvccMacros)
list(JOIN nvccMacros " " nvccMacros)
target_compile_definitions(leeway_source_clang PRIVATE "LEEWAY_NVCC_MACROS=\"${nvccMacros}\"")
