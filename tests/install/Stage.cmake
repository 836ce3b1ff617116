# Installs Leeway, moves the installation, and builds and installs its example plugin as a user would.

function(run)
  execute_process(COMMAND ${CMAKE_COMMAND} ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(prefix "${STAGE}/moved prefix")
file(REMOVE_RECURSE ${STAGE})
run(--install ${BUILD} --prefix ${STAGE}/prefix)
file(RENAME ${STAGE}/prefix ${prefix})

run(-S ${prefix}/share/leeway/examples/lookup-table -B ${STAGE}/example -G ${GENERATOR} -DCMAKE_PREFIX_PATH=${prefix}
    -DCMAKE_UNITY_BUILD=ON "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wno-missing-field-initializers -Werror")
run(--build ${STAGE}/example)
run(--install ${STAGE}/example --prefix ${STAGE}/home/.local)
