# Only tools/test-races builds these. They need ThreadSanitizer, and no more than the engine.

# The linker sends the sanitizer's hooks for atomics, and locks, through random delays.
add_library(spillway_delays OBJECT EXCLUDE_FROM_ALL delays.cc)
spillway_configure(spillway_delays)
foreach(function IN ITEMS __tsan_atomic32_load __tsan_atomic32_store __tsan_atomic64_fetch_add
                          __tsan_atomic32_compare_exchange_strong
                          __tsan_atomic64_compare_exchange_weak pthread_mutex_lock)
  target_link_options(spillway_delays INTERFACE LINKER:--wrap=${function})
endforeach()

add_executable(spillway_races_test EXCLUDE_FROM_ALL races_test.cc)
spillway_configure(spillway_races_test)
target_compile_options(spillway_races_test PRIVATE -O0)
target_include_directories(spillway_races_test PRIVATE
                           $<TARGET_PROPERTY:spillway_test_support,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(spillway_races_test PRIVATE spillway_delays spillway::engine GTest::gtest_main
                      TBB::tbb fmt::fmt)

if(SPILLWAY_SANITIZE STREQUAL "thread")
  target_sources(spillway_races_test PRIVATE ${engine_sources} ../runtime/scheduling_test.cc)
  target_link_libraries(spillway_differential_test PRIVATE spillway_delays)
endif()
