# The adapters for Jolt and Bullet: a project of its own, which tools/peers/build configures.
cmake_minimum_required(VERSION 3.21)
project(physsim_peers CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_SHARED_MODULE_PREFIX "")
add_compile_options(-Wall -ffp-contract=off)
include_directories(../../lib/include ../../src/engine/include)

# Jolt's package is its Distribution build, with no profiler, and its headers must be told so.
set(CMAKE_BUILD_TYPE Distribution)
set(CMAKE_CXX_FLAGS_DISTRIBUTION "-O3 -DNDEBUG")

# Makes NAME, which is set up for accuracy, and NAME-stock, which has the engine's defaults.
function(add_adapters name)
  foreach(target ${name} ${name}-stock)
    add_library(${target} MODULE ${name}.cpp)
    target_link_libraries(${target} ${ARGN})
  endforeach()
  target_compile_definitions(${name}-stock PRIVATE PEER_STOCK)
endfunction()

find_package(PkgConfig REQUIRED)
pkg_check_modules(BULLET REQUIRED IMPORTED_TARGET bullet)
add_adapters(bullet PkgConfig::BULLET)
set_source_files_properties(bullet.cpp PROPERTIES
                            COMPILE_DEFINITIONS "BULLET_RELEASE=\"${BULLET_VERSION}\"")

find_package(Threads REQUIRED)
find_package(Jolt QUIET)
if(Jolt_FOUND)
  add_adapters(jolt Jolt::Jolt Threads::Threads)
  set_source_files_properties(jolt.cpp PROPERTIES COMPILE_OPTIONS -fno-rtti)
endif()
