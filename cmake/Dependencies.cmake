# A library that users must link too also belongs in spillwayConfig.cmake.in, a .pc.in file and
# DebianPackage.cmake. Every package belongs in tools/setup.

find_package(Threads REQUIRED)
find_package(TBB 2021.5 REQUIRED)
find_package(fmt REQUIRED)
find_package(BZip2 REQUIRED)

# The results go into the cache, which a host project shares, so their names begin with ours.
find_package(PkgConfig REQUIRED)
pkg_check_modules(spillway_codecs REQUIRED IMPORTED_TARGET libisal liblz4 liblzma libzstd snappy)
pkg_check_modules(spillway_headers REQUIRED libhwy libxxhash)

if(SPILLWAY_BUILD_MAIN)
  find_package(pugixml REQUIRED)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json REQUIRED)
endif()
if(SPILLWAY_BUILD_RECORDS)
  pkg_check_modules(spillway_parsers REQUIRED IMPORTED_TARGET libpcre2-8 simdjson)
  # It has no pkg-config or CMake file in Debian.
  find_library(spillway_cctz cctz REQUIRED)
  set(spillway_parsers PkgConfig::spillway_parsers ${spillway_cctz})
endif()
if(SPILLWAY_BUILD_PROGRAMS OR SPILLWAY_BUILD_BENCHMARKS)
  pkg_check_modules(spillway_malloc REQUIRED jemalloc hwloc)
endif()
if(SPILLWAY_BUILD_PROGRAMS)
  pkg_check_modules(spillway_archive REQUIRED libarchive)
endif()
if(SPILLWAY_BUILD_TESTS)
  find_package(GTest REQUIRED)
endif()
if(SPILLWAY_BUILD_BENCHMARKS)
  find_package(benchmark REQUIRED)
endif()
