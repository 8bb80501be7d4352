# Each folder is one program made of all its .cc files, so a new test needs no line here.

include(GoogleTest)

# What every test gets: the library, the layers' private headers and the helpers in support/.
add_library(spillway_test_support INTERFACE)
target_include_directories(spillway_test_support INTERFACE . support)
target_link_libraries(spillway_test_support INTERFACE spillway::spillway GTest::gmock TBB::tbb
                      fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(spillway_test_support SYSTEM INTERFACE ${spillway_headers_INCLUDE_DIRS})
foreach(layer IN LISTS spillway_layers)
  target_include_directories(spillway_test_support INTERFACE ${PROJECT_SOURCE_DIR}/${layer}
                             ${PROJECT_SOURCE_DIR}/${layer}/include)
endforeach()

set(libraries spillway_test_support GTest::gmock_main)
file(GLOB helper_sources CONFIGURE_DEPENDS support/*.cc)
if(helper_sources)
  add_library(spillway_test_helpers STATIC ${helper_sources})
  spillway_configure(spillway_test_helpers)
  target_link_libraries(spillway_test_helpers PUBLIC spillway_test_support)
  list(PREPEND libraries spillway_test_helpers)
endif()

set(suites ${spillway_layers})
if(SPILLWAY_BUILD_RECORDS)
  list(APPEND suites records)
endif()
if(SPILLWAY_BUILD_PROGRAMS)
  list(APPEND suites jobs tools differential)
endif()
if(SPILLWAY_BUILD_WORKFLOWS)
  list(APPEND suites history workflow)
endif()
if(SPILLWAY_BUILD_SERVER)
  list(APPEND suites server)
endif()
set(program_suites "^(jobs|tools|history|workflow|server)$")

# Sanitizers do not change what a browser makes of a page.
set(filter "*")
if(SPILLWAY_SANITIZE)
  set(filter "-*BrowserTest.*")
endif()

foreach(suite IN LISTS suites)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${suite}/*.cc)
  if(NOT sources)
    continue()
  endif()
  set(target spillway_${suite}_test)
  add_executable(${target} ${sources})
  spillway_configure(${target})
  target_link_libraries(${target} PRIVATE ${libraries})
  # Optimising most tests takes far longer than running them.
  if(SPILLWAY_SANITIZE OR suite MATCHES "${program_suites}")
    target_compile_options(${target} PRIVATE -O0)
  elseif(NOT suite STREQUAL "kernels")
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  endif()
  if(suite STREQUAL "records")
    target_link_libraries(${target} PRIVATE spillway::records ${spillway_cctz})
    # Not -I, under which its regex.h would hide the one that GoogleTest needs.
    target_compile_options(${target} PRIVATE -iquote${PROJECT_SOURCE_DIR}/io/records)
  elseif(suite STREQUAL "differential")
    target_link_libraries(${target} PRIVATE spillway_jobs)
  elseif(suite MATCHES "${program_suites}")
    add_dependencies(${target} spillway_cli)
    target_compile_definitions(${target} PRIVATE SPILLWAY_PROGRAM="$<TARGET_FILE:spillway_cli>"
                               SPILLWAY_SAMPLES="${PROJECT_SOURCE_DIR}/examples")
  endif()
  if(suite MATCHES "^(history|workflow)$")
    target_link_libraries(${target} PRIVATE spillway_${suite})
    # Beside the programs, which the engine starts from a test's own process too.
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    target_include_directories(${target} SYSTEM PRIVATE ${spillway_history_INCLUDE_DIRS})
  elseif(suite STREQUAL "server")
    target_link_libraries(${target} PRIVATE spillway_serving)
  elseif(suite STREQUAL "tools")
    target_link_libraries(${target} PRIVATE spillway_tune)
    add_dependencies(${target} spillway_manual)
    add_executable(spillway_tuned_program programs/tuned_program.cc)
    spillway_configure(spillway_tuned_program)
    target_link_libraries(spillway_tuned_program PRIVATE spillway::spillway)
    add_dependencies(${target} spillway_tuned_program)
    add_executable(spillway_faulty_program programs/faulty_program.cc)
    spillway_configure(spillway_faulty_program)
    target_link_libraries(spillway_faulty_program PRIVATE spillway_test_support spillway_jobs)
    add_dependencies(${target} spillway_faulty_program)
    set_source_files_properties(tools/interruption_test.cc PROPERTIES COMPILE_DEFINITIONS
                                SPILLWAY_FAULTY_PROGRAM="$<TARGET_FILE:spillway_faulty_program>")
    set_source_files_properties(tools/tune_test.cc PROPERTIES COMPILE_DEFINITIONS
                                SPILLWAY_TUNED_PROGRAM="$<TARGET_FILE:spillway_tuned_program>")
  endif()
  gtest_discover_tests(${target} TEST_PREFIX ${suite}. DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES TEST_FILTER ${filter})
endforeach()

# Some tests once more, with nothing but the engine, which is quick to instrument.
set(engine_sources differential/cases.cc differential/naive_job.cc differential/random_jobs.cc
                   runtime/many_workers_test.cc)
list(TRANSFORM engine_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
add_executable(spillway_engine_test EXCLUDE_FROM_ALL ${engine_sources} differential/jobs_test.cc)
spillway_configure(spillway_engine_test)
set_target_properties(spillway_engine_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(spillway_engine_test PRIVATE -O0)
target_include_directories(spillway_engine_test PRIVATE
                           $<TARGET_PROPERTY:spillway_test_support,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(spillway_engine_test PRIVATE spillway::engine GTest::gmock_main fmt::fmt)

if(SPILLWAY_BUILD_PROGRAMS)
  add_subdirectory(fuzz)
endif()
add_subdirectory(races)

# These are mostly about what compiles and links, which instrumenting does not change. The ring's
# protocol runs on coroutines, which sanitizers cannot follow.
if(NOT SPILLWAY_SANITIZE AND NOT CMAKE_CXX_FLAGS_DEBUG MATCHES "--coverage")
  add_subdirectory(ring_protocol)
  add_subdirectory(compile_errors)
  add_subdirectory(docs)
  if(SPILLWAY_INSTALL)
    add_subdirectory(package)
  endif()
endif()
