# A user's project. It takes Spillway from `checkout` if that is set, and else from an installation.

cmake_minimum_required(VERSION 4.4)
project(outside LANGUAGES CXX)

if(checkout)
  add_subdirectory(${checkout} spillway)
elseif(engine_only)
  find_package(spillway 0.1 REQUIRED COMPONENTS engine)
elseif(with_records)
  find_package(spillway 0.1 REQUIRED COMPONENTS records)
  add_executable(bytes_by_status bytes_by_status.cc)
  target_link_libraries(bytes_by_status PRIVATE spillway::records)
else()
  find_package(spillway 0.1 REQUIRED)
endif()

add_executable(print_totals print_totals.cc)
target_link_libraries(print_totals PRIVATE spillway::engine)

if(NOT engine_only)
  add_executable(word_count word_count.cc)
  target_link_libraries(word_count PRIVATE spillway::spillway)
endif()
