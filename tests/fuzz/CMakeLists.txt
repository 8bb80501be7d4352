# The same checks make two programs: libFuzzer's under the fuzz preset, and otherwise a quick test.

set(checks check.cc hadoop_checks.cc json_checks.cc log_checks.cc reading.cc setting_checks.cc
           sort_checks.cc stream_checks.cc table_checks.cc targets.cc value_checks.cc)

if(SPILLWAY_LIBFUZZER)
  set(target spillway_fuzz)
  # Only what the checks reach, as the engine and the jobs take minutes to instrument.
  set(parsers jobs/sort/key_definition.cc jobs/sort/line_order.cc jobs/sort/ordered_number.cc
              runtime/program/flag_value.cc runtime/program/hadoop_configuration.cc
              runtime/program/hadoop_properties.cc runtime/program/job_flags.cc
              runtime/program/trial/protocol.cc runtime/settings.cc)
  list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
  add_library(spillway_fuzzed OBJECT ${parsers})
  spillway_configure(spillway_fuzzed)
  target_link_libraries(spillway_fuzzed PUBLIC spillway_io)
  target_include_directories(spillway_fuzzed PUBLIC ${PROJECT_SOURCE_DIR}/runtime
                             ${PROJECT_SOURCE_DIR}/runtime/include ${PROJECT_SOURCE_DIR}/jobs
                             ${PROJECT_SOURCE_DIR}/io/records/include)
  add_executable(${target} libfuzzer.cc ${checks} $<TARGET_OBJECTS:spillway_record_formats>)
  target_link_libraries(${target} PRIVATE spillway_fuzzed spillway_io spillway_kernels
                                          pugixml::pugixml)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  # The parsers' branches should guide the search, not those of the checks.
  target_compile_options(${target} PRIVATE -fno-sanitize=fuzzer-no-link)
else()
  set(target spillway_fuzz_test)
  add_executable(${target} quick_test.cc ${checks})
  target_link_libraries(${target} PRIVATE spillway_jobs spillway_test_support GTest::gmock_main)
  target_compile_options(${target} PRIVATE -O0)
  gtest_discover_tests(${target} TEST_PREFIX fuzz. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endif()

spillway_configure(${target})
target_include_directories(${target} PRIVATE ..)
target_compile_options(${target} PRIVATE -iquote${PROJECT_SOURCE_DIR}/io/records)
target_link_libraries(${target} PRIVATE fmt::fmt PkgConfig::spillway_codecs BZip2::BZip2
                                        ${spillway_parsers})
