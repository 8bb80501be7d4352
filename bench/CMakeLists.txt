file(GLOB generator_sources CONFIGURE_DEPENDS generators/*.cc)
add_library(spillway_generators STATIC ${generator_sources})
spillway_configure(spillway_generators)
target_include_directories(spillway_generators PUBLIC generators)

add_custom_target(spillway_benchmarks)

function(spillway_add_benchmark target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  spillway_add_program(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  add_dependencies(spillway_benchmarks ${target})
endfunction()

spillway_add_benchmark(spillway-generate SOURCES generate.cc LIBRARIES spillway_generators)
spillway_add_benchmark(spillway-bench-collect SOURCES collect.cc LIBRARIES spillway::spillway)
spillway_add_benchmark(spillway-bench-one-key SOURCES one_key.cc LIBRARIES spillway::spillway)

# Not through spillway_add_program, as it is to load no library that it can do without.
add_executable(spillway-bench-floor floor.cc)
spillway_configure(spillway-bench-floor)
set_target_properties(spillway-bench-floor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(spillway-bench-floor PRIVATE Threads::Threads)
add_dependencies(spillway_benchmarks spillway-bench-floor)

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*.cc)
spillway_add_benchmark(spillway-bench-kernels SOURCES ${kernel_sources}
                       LIBRARIES spillway_generators spillway_kernels benchmark::benchmark_main)
