# Options, and the helpers that give our own targets their flags.

include(CMakeDependentOption)

if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
  message(FATAL_ERROR "Spillway needs GCC 16 or Clang 22, and ${CMAKE_CXX_COMPILER} is version "
                      "${CMAKE_CXX_COMPILER_VERSION}. Set CXX, and use a new build folder.")
endif()

option(SPILLWAY_BUILD_MAIN "Build spillway::Main, which needs CLI11, pugixml and nlohmann-json" ON)
cmake_dependent_option(SPILLWAY_BUILD_RECORDS
                       "Build the record readers, which need simdjson, PCRE2 and cctz" ON
                       SPILLWAY_BUILD_MAIN OFF)
cmake_dependent_option(SPILLWAY_BUILD_PROGRAMS "Build the spillway program" ${PROJECT_IS_TOP_LEVEL}
                       SPILLWAY_BUILD_RECORDS OFF)
cmake_dependent_option(SPILLWAY_BUILD_WORKFLOWS
                       "Build workflows and the history, which need SQLite and inih" ON
                       SPILLWAY_BUILD_PROGRAMS OFF)
cmake_dependent_option(SPILLWAY_BUILD_SERVER "Build the job server, which needs cpp-httplib" ON
                       SPILLWAY_BUILD_WORKFLOWS OFF)
cmake_dependent_option(SPILLWAY_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL}
                       SPILLWAY_BUILD_RECORDS OFF)
cmake_dependent_option(SPILLWAY_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL}
                       SPILLWAY_BUILD_RECORDS OFF)
option(SPILLWAY_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(SPILLWAY_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)
set(SPILLWAY_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(SPILLWAY_LIBFUZZER "Build tests/fuzz for libFuzzer, as the fuzz preset does" OFF)

if(SPILLWAY_INSTALL)
  include(GNUInstallDirs)
endif()

# The folders that make up the library.
set(spillway_layers kernels io runtime)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

function(spillway_configure target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  # There are no modules, and looking for them preprocesses every source once more.
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wpedantic
                         $<$<BOOL:${SPILLWAY_WARNINGS_AS_ERRORS}>:-Werror>)
  if(SPILLWAY_SANITIZE)
    # The vptr check needs type information that oneTBB's shared library hides.
    set(flags -fsanitize=${SPILLWAY_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all)
    target_compile_options(${target} PRIVATE ${flags} -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC ${flags})
  endif()
endfunction()

# One folder of the library. It sees the headers of only those layers that it links, which keeps
# includes pointing one way.
function(spillway_add_layer target)
  add_library(${target} OBJECT ${ARGN})
  spillway_configure(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_include_directories(${target} PUBLIC . include)
endfunction()

function(spillway_add_program target)
  add_executable(${target} ${ARGN})
  spillway_configure(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(NOT SPILLWAY_SANITIZE)
    # Unless hwloc is linked beside jemalloc, oneTBB loads it so that it frees jemalloc's memory
    # with glibc's free(). These are paths, as CMake would put a target's libraries after the flags.
    target_link_libraries(${target} PRIVATE -Wl,--push-state,--no-as-needed
                          ${spillway_malloc_LINK_LIBRARIES} -Wl,--pop-state)
  endif()
endfunction()
