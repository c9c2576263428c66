find_package(Threads REQUIRED)
find_path(CGLM_INCLUDE_DIR cglm/vec3.h)
if(NOT CGLM_INCLUDE_DIR)
  message(FATAL_ERROR "cglm's headers are missing: install libcglm-dev, or set CGLM_INCLUDE_DIR")
endif()

set(objects "")
function(add_objects name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
  target_include_directories(${name} PRIVATE include .)
  target_include_directories(${name} SYSTEM PRIVATE ${CGLM_INCLUDE_DIR})
  set(objects ${objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_objects(physsim_baseline ${sources})

# Kernels written over the lane type get a second, eight-wide copy, chosen at run time.
file(GLOB lane_sources CONFIGURE_DEPENDS */*_lanes.c)
if(lane_sources AND PHYSSIM_X86)
  add_objects(physsim_avx2 ${lane_sources})
  target_compile_definitions(physsim_avx2 PRIVATE PHYS_LANES=8)
  target_compile_options(physsim_avx2 PRIVATE "SHELL:-mavx2")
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
  target_link_libraries(${name} PUBLIC Threads::Threads m)
  target_link_options(${name} INTERFACE ${PHYSSIM_SANITIZERS})
endfunction()

add_engine(physsim STATIC physsim)
add_engine(physsim_shared SHARED shared)
set_target_properties(physsim_shared PROPERTIES VERSION ${PROJECT_VERSION}
                                                SOVERSION ${PHYSSIM_SOVERSION})
