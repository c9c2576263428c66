find_package(Threads REQUIRED)
find_path(CGLM_INCLUDE_DIR cglm/vec3.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(physsim STATIC ${sources})
add_library(physsim::physsim ALIAS physsim)
target_include_directories(physsim PUBLIC include PRIVATE .)
target_include_directories(physsim SYSTEM PRIVATE ${CGLM_INCLUDE_DIR})
target_link_libraries(physsim PUBLIC Threads::Threads m)

# Kernels written over the lane type get a second, eight-wide copy, chosen at run time.
# -mavx2 alone: with -mfma or -march, gcc's vectoriser fuses operations despite -ffp-contract=off.
file(GLOB lane_sources CONFIGURE_DEPENDS */*_lanes.c)
if(lane_sources AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_library(physsim_avx2 OBJECT ${lane_sources})
  target_include_directories(physsim_avx2 PRIVATE include .)
  target_include_directories(physsim_avx2 SYSTEM PRIVATE ${CGLM_INCLUDE_DIR})
  target_compile_definitions(physsim_avx2 PRIVATE PHYS_LANES=8)
  target_compile_options(physsim_avx2 PRIVATE -mavx2)
  target_sources(physsim PRIVATE $<TARGET_OBJECTS:physsim_avx2>)
endif()
