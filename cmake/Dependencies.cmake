# A library that users must link too also belongs in spillwayConfig.cmake.in, spillway.pc.in and
# DebianPackage.cmake. Every package belongs in tools/setup.

find_package(Threads REQUIRED)
find_package(TBB 2021.5 REQUIRED)
find_package(fmt REQUIRED)
find_package(pugixml REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(hwy REQUIRED libhwy)

if(SPILLWAY_BUILD_PROGRAMS OR SPILLWAY_BUILD_BENCHMARKS)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
endif()
if(SPILLWAY_BUILD_TESTS)
  find_package(GTest REQUIRED)
endif()
if(SPILLWAY_BUILD_BENCHMARKS)
  find_package(benchmark REQUIRED)
endif()
