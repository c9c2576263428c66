# How all of the project's C is compiled. Nothing here reaches a parent project's own targets.

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)

if(NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  message(FATAL_ERROR "physsim is compiled by gcc, clang or clang-cl, not by ${CMAKE_C_COMPILER_ID}. "
                      "A program from any compiler can use the result.")
endif()

# Options as gcc spells them, which clang-cl takes only with a prefix. They follow the user's and a
# parent project's on the command line, and so undo them; SHELL: keeps CMake from dropping a repeat.
function(add_gnu_options)
  if(MSVC)
    list(TRANSFORM ARGV PREPEND /clang:)
  endif()
  list(JOIN ARGV " " options)
  add_compile_options("SHELL:${options}")
endfunction()

add_gnu_options(-Wall -Wextra -Wconversion -Wshadow)
if(PHYSSIM_WERROR)
  add_gnu_options(-Werror)
endif()

# The same bits everywhere. Contraction is named twice because clang warns when -fno-fast-math is
# what changes it.
add_gnu_options(-ffp-contract=off -fno-fast-math -ffp-contract=off -fno-math-errno)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  add_gnu_options(-fno-allow-store-data-races) # From -Ofast.
endif()
# gcc's vectoriser fuses operations despite -ffp-contract=off, so it must have no instruction for it.
# -mno-avx takes away FMA and AVX-512, and a later -mavx2 does not bring them back (-mavx would).
# The kernels that do use AVX-512 are compiled without the vectoriser.
set(processor ${CMAKE_SYSTEM_PROCESSOR})
if(APPLE AND CMAKE_OSX_ARCHITECTURES)
  set(processor ${CMAKE_OSX_ARCHITECTURES})
endif()
if(EMSCRIPTEN)
  add_gnu_options(-msimd128) # Not relaxed SIMD, whose results depend on the processor.
elseif(processor MATCHES "^(x86_64|AMD64|amd64)$")
  set(PHYSSIM_X86 ON)
  add_gnu_options(-mno-avx -mfpmath=sse)
  if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    # It would clear or copy a struct with `rep`, which is slow to start and stalls the next load.
    set(strategy vector_loop:1024:noalign,libcall:-1:noalign)
    add_gnu_options(-mmemset-strategy=${strategy} -mmemcpy-strategy=${strategy})
  endif()
elseif(processor MATCHES "^(aarch64|arm64|ARM64)$")
  add_gnu_options(-march=armv8-a)
else()
  message(FATAL_ERROR "physsim is built for one of x86-64, aarch64 and WebAssembly, not ${processor}")
endif()
# Inlined into a host's function at link time, our code would take on that function's flags.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
add_gnu_options(-fno-lto)

if(WIN32)
  set(PHYSSIM_PLATFORM windows)
  add_compile_definitions(_WIN32_WINNT=0x0A00 _CRT_SECURE_NO_WARNINGS _USE_MATH_DEFINES
                          __USE_MINGW_ANSI_STDIO=1)
  if(MINGW)
    add_gnu_options(-Wno-float-conversion) # Its isfinite() would draw this for every double.
    add_link_options(-static-libgcc)
  endif()
else()
  set(PHYSSIM_PLATFORM posix)
  add_compile_definitions(_XOPEN_SOURCE=700)
endif()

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
  add_compile_definitions(PHYS_SANITIZED)
  add_link_options(${PHYSSIM_SANITIZERS})
endif()

if(PHYSSIM_BUILD_FUZZERS)
  if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
    message(FATAL_ERROR "The fuzzers need clang: use `cmake --preset fuzz`")
  endif()
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
