add_executable(spillway_write_manual completions.cc help_page.cc main.cc man_page.cc)
spillway_configure(spillway_write_manual)
target_compile_options(spillway_write_manual PRIVATE -O0)
target_compile_definitions(spillway_write_manual PRIVATE SPILLWAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(spillway_write_manual PRIVATE spillway_tool_common)

set(share ${PROJECT_BINARY_DIR}/share)
add_custom_command(OUTPUT ${share}/man/man1/spillway.1
                   COMMAND spillway_write_manual $<TARGET_FILE:spillway_cli> ${share}
                   DEPENDS spillway_write_manual spillway_cli $<TARGET_NAME_IF_EXISTS:spillway_manager>
                           $<TARGET_NAME_IF_EXISTS:spillway_server>)
add_custom_target(spillway_manual ALL DEPENDS ${share}/man/man1/spillway.1)
