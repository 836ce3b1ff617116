find_package(tomlplusplus REQUIRED)
# Pictures are read with stb, since OpenCV's codecs would load over a hundred libraries at every start.
find_library(LEEWAY_STB stb REQUIRED)

leeway_library(workload
  SOURCES bind_arguments.cpp bind_steps.cpp compile_commands.cpp formula.cpp formula_parser.cpp image.cpp initial_data.cpp
    make_buffers.cpp make_job.cpp npy.cpp number.cpp other_formats.cpp random_data.cpp read_buffer.cpp read_names.cpp
    read_options.cpp read_params.cpp read_steps.cpp struct_fields.cpp textures.cpp
    toml_node.cpp widened.cpp workload.cpp search/read_search.cpp search/search_sections.cpp copies/data_copies.cpp
    table/cells.cpp table/margins.cpp table/read_table.cpp table/splitting.cpp
  PUBLIC leeway_job leeway_quality
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus ${LEEWAY_STB})
