cmake_minimum_required(VERSION 3.21)
project(physsim VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "3D rigid-body physics with the same bits on every machine")

option(PHYSSIM_BUILD_CLI "Build the physsim command (needs cJSON)" ${PROJECT_IS_TOP_LEVEL})
option(PHYSSIM_BUILD_TESTS "Build the unit tests (needs Criterion)" OFF)
option(PHYSSIM_SANITIZE "Build with ASan and UBSan" OFF)
option(PHYSSIM_SANITIZE_THREADS "Build with TSan" OFF)
option(PHYSSIM_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The same bits everywhere: no fused multiply-add, and square roots as plain instructions.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${PHYSSIM_WERROR}>:-Werror>)
add_compile_definitions(_XOPEN_SOURCE=700)

if(PHYSSIM_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
elseif(PHYSSIM_SANITIZE_THREADS)
  set(sanitizers -fsanitize=thread)
endif()
if(sanitizers)
  add_compile_options(${sanitizers} -g1 -O1 -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()

add_subdirectory(lib)
if(PHYSSIM_BUILD_CLI AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/src/CMakeLists.txt)
  add_subdirectory(src)
endif()
if(PHYSSIM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
