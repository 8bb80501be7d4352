# A library that users must link too also belongs in spillwayConfig.cmake.in, a .pc.in file and
# DebianPackage.cmake. Every package belongs in tools/setup.

find_package(Threads REQUIRED)
find_package(TBB 2021.5 REQUIRED)
find_package(fmt REQUIRED)
find_package(BZip2 REQUIRED)

# The results go into the cache, which a host project shares, so their names begin with ours.
find_package(PkgConfig REQUIRED)
pkg_check_modules(spillway_codecs REQUIRED IMPORTED_TARGET libisal liblz4 liblzma libzstd)
pkg_check_modules(spillway_headers REQUIRED libhwy libxxhash)

if(SPILLWAY_BUILD_MAIN)
  find_package(pugixml REQUIRED)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json REQUIRED)
endif()
if(SPILLWAY_BUILD_PROGRAMS OR SPILLWAY_BUILD_BENCHMARKS)
  pkg_check_modules(spillway_malloc REQUIRED jemalloc hwloc)
endif()
if(SPILLWAY_BUILD_TESTS)
  find_package(GTest REQUIRED)
endif()
if(SPILLWAY_BUILD_BENCHMARKS)
  find_package(benchmark REQUIRED)
endif()
