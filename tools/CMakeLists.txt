# A part of the tools. It sees the library's private headers.
function(spillway_add_tool_library target)
  add_library(${target} STATIC ${ARGN})
  spillway_configure(${target})
  # Nothing here is hot, and this compiles sooner.
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/tools)
  foreach(layer IN LISTS spillway_layers)
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/${layer})
  endforeach()
  target_link_libraries(${target} PUBLIC spillway_jobs fmt::fmt nlohmann_json::nlohmann_json)
endfunction()

add_subdirectory(common)
add_subdirectory(tune)

spillway_add_program(spillway_cli cli/main.cc)
set_target_properties(spillway_cli PROPERTIES OUTPUT_NAME spillway)
target_compile_definitions(spillway_cli PRIVATE SPILLWAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(spillway_cli PRIVATE spillway_tune)

# A program that spillway hands commands to.
function(spillway_add_companion name source library)
  add_executable(spillway_${name} ${source})
  spillway_configure(spillway_${name})
  set_target_properties(spillway_${name} PROPERTIES OUTPUT_NAME spillway-${name}
                                                    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(spillway_${name} PRIVATE ${library})
  add_dependencies(spillway_cli spillway_${name})
endfunction()

if(SPILLWAY_BUILD_WORKFLOWS)
  add_subdirectory(history)
  add_subdirectory(workflow)
  spillway_add_companion(manager cli/manager_main.cc spillway_workflow)
  target_compile_definitions(spillway_cli PRIVATE SPILLWAY_HAS_WORKFLOWS)
endif()
if(SPILLWAY_BUILD_SERVER)
  add_subdirectory(server)
  spillway_add_companion(server cli/server_main.cc spillway_serving)
  target_link_libraries(spillway_manager PRIVATE spillway_server_client)
  target_compile_definitions(spillway_cli PRIVATE SPILLWAY_HAS_SERVER)
endif()

# Writing it runs the program.
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(manual)
endif()
