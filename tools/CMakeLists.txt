add_subdirectory(tune)

spillway_add_program(spillway_cli cli/main.cc)
set_target_properties(spillway_cli PROPERTIES OUTPUT_NAME spillway)
target_compile_definitions(spillway_cli PRIVATE SPILLWAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(spillway_cli PRIVATE spillway_jobs spillway_tune fmt::fmt)
