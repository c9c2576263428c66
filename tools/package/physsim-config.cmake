# Gives physsim::physsim (static), physsim::shared, physsim::cli and physsim_add_scene_tests().
include(CMakeFindDependencyMacro)
# A project that only checks scenes has no compiler, and links nothing.
if((CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED) AND NOT WIN32 AND NOT EMSCRIPTEN)
  find_dependency(Threads)
endif()
include("${CMAKE_CURRENT_LIST_DIR}/physsim-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/physsim-scene-tests.cmake")
