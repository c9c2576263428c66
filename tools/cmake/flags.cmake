# How all of the project's C is compiled. Nothing here reaches a parent project's own targets.

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_definitions(_XOPEN_SOURCE=700)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${PHYSSIM_WERROR}>:-Werror>)

# The same bits everywhere. These follow the user's and a parent project's flags on the command
# line, and so undo them; SHELL: keeps CMake from dropping one as a repeat. Contraction is named
# twice because clang warns when -fno-fast-math is what changes it.
add_compile_options("SHELL:-ffp-contract=off -fno-fast-math -ffp-contract=off -fno-math-errno")
add_compile_options($<$<C_COMPILER_ID:GNU>:-fno-allow-store-data-races>) # From -Ofast.
# gcc's vectoriser fuses operations despite -ffp-contract=off, so it must have no instruction for it.
# -mno-avx takes away FMA and AVX-512, and a later -mavx2 does not bring them back (-mavx would).
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  set(PHYSSIM_X86 ON)
  add_compile_options("SHELL:-mno-avx -mfpmath=sse")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  add_compile_options("SHELL:-march=armv8-a")
else()
  message(FATAL_ERROR "physsim runs on x86-64 and aarch64, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()
# Inlined into a host's function at link time, our code would take on that function's flags.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
add_compile_options(-fno-lto)

set(PHYSSIM_SANITIZERS "")
if(PHYSSIM_SANITIZE OR PHYSSIM_BUILD_FUZZERS)
  if(PHYSSIM_SANITIZE_THREADS)
    message(FATAL_ERROR "TSan cannot be combined with ASan: use a build folder for each")
  endif()
  set(PHYSSIM_SANITIZERS -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
elseif(PHYSSIM_SANITIZE_THREADS)
  set(PHYSSIM_SANITIZERS -fsanitize=thread)
endif()
if(PHYSSIM_SANITIZERS)
  add_compile_options(${PHYSSIM_SANITIZERS} -g1 -O1 -fno-omit-frame-pointer)
  add_link_options(${PHYSSIM_SANITIZERS})
endif()

if(PHYSSIM_BUILD_FUZZERS)
  if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
    message(FATAL_ERROR "The fuzzers need clang: use `cmake --preset fuzz`")
  endif()
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
