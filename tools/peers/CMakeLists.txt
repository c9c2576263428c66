# The peers' runners: a project of its own, which tools/peers/build configures.
cmake_minimum_required(VERSION 3.21)
project(physsim_peers CXX)
set(CMAKE_CXX_STANDARD 17)
add_compile_options(-Wall)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
link_libraries(PkgConfig::CJSON Threads::Threads)

# Jolt's package is its Distribution build, with no profiler, and its headers must be told so.
set(CMAKE_BUILD_TYPE Distribution)
set(CMAKE_CXX_FLAGS_DISTRIBUTION "-O3 -DNDEBUG")

pkg_check_modules(BULLET REQUIRED IMPORTED_TARGET bullet)
add_executable(bullet_run bullet_run.cpp)
target_link_libraries(bullet_run PkgConfig::BULLET)

find_package(Jolt QUIET)
if(Jolt_FOUND)
  add_executable(jolt_run jolt_run.cpp)
  target_link_libraries(jolt_run Jolt::Jolt)
  target_compile_options(jolt_run PRIVATE -fno-rtti -ffp-contract=off)
endif()
