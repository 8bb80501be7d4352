# The real ring and collector, compiled again around an atomic that the test schedules. The linker
# then has no need of the engine's own copies.
add_library(spillway_scheduled_ring OBJECT ../../runtime/collector.cc ../../runtime/ring.cc)
spillway_configure(spillway_scheduled_ring)
set_target_properties(spillway_scheduled_ring PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(spillway_scheduled_ring PUBLIC spillway_test_support)
target_compile_options(spillway_scheduled_ring
                       PUBLIC -O1 -include${CMAKE_CURRENT_SOURCE_DIR}/scheduled_atomic.h)

add_executable(spillway_ring_protocol_test ring_protocol_test.cc schedules.cc)
spillway_configure(spillway_ring_protocol_test)
target_link_libraries(spillway_ring_protocol_test PRIVATE spillway_scheduled_ring GTest::gmock_main)
gtest_discover_tests(spillway_ring_protocol_test TEST_PREFIX ring. DISCOVERY_MODE PRE_TEST)
