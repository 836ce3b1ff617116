# shellcheck shell=bash
# What scripts/sanitize and scripts/fuzz share.

# build_sanitized KIND TARGET… builds in build-KIND, as cmake/Sanitize.cmake says.
build_sanitized() {
    local kind=$1
    shift
    scripts/setup --test --sanitize
    if [[ ! -e build-$kind/build.ninja ]]; then
        CC=clang-22 CXX=clang++-22 cmake -S . -B "build-$kind" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Sanitize \
            -DCMAKE_PROJECT_INCLUDE="$PWD/cmake/Sanitize.cmake" -DLEEWAY_SANITIZE="$kind"
    fi
    cmake --build "build-$kind" --parallel "$(nproc)" --target "$@"
}
