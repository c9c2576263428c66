# A user's project. It takes physsim from the git URL in PHYSSIM_URL, or else from an installed copy.
cmake_minimum_required(VERSION 3.21)
project(outside C)

if(PHYSSIM_URL)
  include(FetchContent)
  FetchContent_Declare(physsim GIT_REPOSITORY ${PHYSSIM_URL} GIT_TAG main)
  FetchContent_MakeAvailable(physsim)
else()
  find_package(physsim 0.1 REQUIRED)
  enable_testing()
  physsim_add_scene_tests(scenes)
endif()

add_executable(with_static tumble.c)
target_link_libraries(with_static physsim::physsim)
add_executable(with_shared tumble.c)
target_link_libraries(with_shared physsim::shared)
