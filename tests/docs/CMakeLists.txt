# Builds the programs in the docs and replays the terminal sessions shown there.
#
# A block that opens with "```cpp NAME.cc" is part of the program NAME. In "```console" blocks, a
# line that starts with "$ " is a command, and the other lines are what it must print.

function(extract_programs page names_variable)
  file(READ ${page} rest)
  set(names)
  while(rest MATCHES "\n```cpp([^\n]*)\n([^`]*)```(.*)")
    set(label "${CMAKE_MATCH_1}")
    set(code "${CMAKE_MATCH_2}")
    set(rest "${CMAKE_MATCH_3}")
    if(NOT label MATCHES "^ ([a-z_]+)\\.cc$")
      message(FATAL_ERROR "${page} has a C++ block that does not open with ```cpp NAME.cc")
    endif()
    list(APPEND names ${CMAKE_MATCH_1})
    string(APPEND source_${CMAKE_MATCH_1} "${code}")
  endwhile()

  list(REMOVE_DUPLICATES names)
  foreach(name IN LISTS names)
    # This leaves an unchanged file alone, so editing the prose recompiles nothing.
    file(CONFIGURE OUTPUT ${name}.cc CONTENT "@source_${name}@" @ONLY)
  endforeach()
  set(${names_variable} ${names} PARENT_SCOPE)
endfunction()

add_custom_target(spillway_docs_programs)

foreach(topic IN ITEMS tutorial api hadoop)
  set(page ${PROJECT_SOURCE_DIR}/docs/${topic}.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  extract_programs(${page} names)

  set(programs)
  foreach(name IN LISTS names)
    set(target spillway_docs_${name})
    add_executable(${target} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
    spillway_configure(${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(${target} PRIVATE -O0)
    target_link_libraries(${target} PRIVATE spillway::spillway spillway::records)
    add_dependencies(spillway_docs_programs ${target})
    list(APPEND programs $<TARGET_FILE:${target}>)
  endforeach()

  add_test(NAME docs.${topic}.ProgramsPrintWhatIsShown
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/replay ${page} ${programs})
endforeach()

if(SPILLWAY_BUILD_PROGRAMS)
  add_dependencies(spillway_docs_programs spillway_cli)
  foreach(topic IN ITEMS cookbook records streaming)
    add_test(NAME docs.${topic}.CommandsPrintWhatIsShown
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/replay --samples ${PROJECT_SOURCE_DIR}/examples
                     ${PROJECT_SOURCE_DIR}/docs/${topic}.md $<TARGET_FILE:spillway_cli>)
  endforeach()
endif()
