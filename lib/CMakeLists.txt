find_path(CGLM_INCLUDE_DIR cglm/vec3.h)
if(NOT CGLM_INCLUDE_DIR)
  message(FATAL_ERROR "cglm's headers are missing: install libcglm-dev, or set CGLM_INCLUDE_DIR")
endif()

set(system_libraries "")
if(MSVC)
  # clang-cl leaves it to the project to link its helpers for 128-bit integers and processor tests.
  execute_process(COMMAND ${CMAKE_C_COMPILER} /clang:--rtlib=compiler-rt /clang:-print-libgcc-file-name
                  OUTPUT_VARIABLE system_libraries OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(TO_CMAKE_PATH "${system_libraries}" system_libraries)
elseif(NOT WIN32 AND NOT EMSCRIPTEN)
  find_package(Threads REQUIRED)
  set(system_libraries Threads::Threads m)
endif()

set(objects "")
function(add_objects name)
  add_library(${name} OBJECT ${ARGN})
  if(NOT EMSCRIPTEN)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  endif()
  target_include_directories(${name} PRIVATE include .)
  target_include_directories(${name} SYSTEM PRIVATE ${CGLM_INCLUDE_DIR})
  set(objects ${objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "/lib/platform/[^/]*$")
add_objects(physsim_baseline ${sources} platform/${PHYSSIM_PLATFORM}.c)

# Kernels written over the lane type get wider copies, chosen at run time.
function(add_wide_objects name lanes options)
  add_objects(${name} ${ARGN})
  target_compile_definitions(${name} PRIVATE PHYS_LANES=${lanes})
  target_compile_options(${name} PRIVATE "SHELL:${options}")
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    # Without a preference it copies a struct 16 bytes at a time, and the next wide load stalls.
    math(EXPR bits "32 * ${lanes}")
    target_compile_options(${name} PRIVATE -mprefer-vector-width=${bits})
    # On Windows it aligns the stack to 16 bytes, yet spills to it with moves that need more.
    if(WIN32)
      target_compile_options(${name} PRIVATE -Wa,-muse-unaligned-vector-move)
    endif()
  endif()
  set(objects ${objects} PARENT_SCOPE)
endfunction()

file(GLOB lane_sources CONFIGURE_DEPENDS */*_lanes.c)
file(GLOB solver_lane_sources CONFIGURE_DEPENDS solver/*_lanes.c)
if(PHYSSIM_X86)
  add_wide_objects(physsim_avx2 8 -mavx2 ${lane_sources})
  # AVX-512 comes with fused operations, which gcc's vectoriser would use. A tree's node has only
  # eight children, so its walks have no use for more lanes.
  set(avx512 "-mavx512dq -mavx512vl")
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    string(APPEND avx512 " -fno-tree-loop-vectorize -fno-tree-slp-vectorize")
  endif()
  add_wide_objects(physsim_avx512 16 ${avx512} ${solver_lane_sources})
endif()

# With the fuzzers' instrumentation, clang takes longer to optimise these than all of the rest.
if(PHYSSIM_BUILD_FUZZERS)
  set_source_files_properties(${lane_sources} PROPERTIES COMPILE_OPTIONS -O0)
endif()

# Both libraries are made of the same objects.
function(add_engine name kind export_name)
  add_library(${name} ${kind} ${objects})
  add_library(physsim::${export_name} ALIAS ${name})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME physsim EXPORT_NAME ${export_name})
  target_include_directories(${name} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${name} PUBLIC ${system_libraries})
  target_link_options(${name} INTERFACE ${PHYSSIM_SANITIZERS})
endfunction()

add_engine(physsim STATIC physsim)
if(NOT EMSCRIPTEN)
  add_engine(physsim_shared SHARED shared)
  set_target_properties(physsim_shared PROPERTIES VERSION ${PROJECT_VERSION}
                                                  SOVERSION ${PHYSSIM_SOVERSION})
  export_public_names(physsim_shared include/physsim)
endif()
