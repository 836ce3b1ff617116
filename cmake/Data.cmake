# Leeway's own data. The programs find it through `data` beside them (core/install/folders.h), which in a build is a
# folder of links into the source tree.

set(LEEWAY_SHIPPED README.md docs examples labs sample-kernels)

set(links ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/data)
file(MAKE_DIRECTORY ${links})
foreach(name IN LISTS LEEWAY_SHIPPED)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${links}/${name} SYMBOLIC)
endforeach()
# An installation has no such link, and looks for a toolkit on the machine that it runs on.
file(CREATE_LINK ${LEEWAY_CUDA_ROOT} ${links}/toolkit SYMBOLIC)
