# Every folder under lib/ and src/ here becomes one Criterion program, test_lib_FOLDER or
# test_src_FOLDER, and every fuzz/NAME_fuzz.c a libFuzzer program, fuzz_NAME.

add_library(physsim_test_support OBJECT support/allocator.c support/caller.c support/sanitizers.c
                                        support/scheduler.c)
target_link_libraries(physsim_test_support PUBLIC physsim)
target_include_directories(physsim_test_support PUBLIC . ../lib)
target_include_directories(physsim_test_support SYSTEM PUBLIC ${CGLM_INCLUDE_DIR})
target_compile_definitions(physsim_test_support PUBLIC PHYSSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

function(add_test_program name side)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE physsim_test_support)
  if(side STREQUAL src)
    target_link_libraries(${name} PRIVATE physsim_app)
    target_include_directories(${name} PRIVATE ../src)
  endif()
endfunction()

function(add_unit_tests side)
  file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/${side} ${side}/*)
  foreach(folder IN LISTS folders)
    file(GLOB sources CONFIGURE_DEPENDS ${side}/${folder}/*.c)
    if(sources)
      set(name test_${side}_${folder})
      add_test_program(${name} ${side} ${sources})
      target_link_libraries(${name} PRIVATE ${CRITERION_LIBRARY})
      target_include_directories(${name} SYSTEM PRIVATE ${CRITERION_INCLUDE_DIR})
      add_test(NAME ${side}/${folder} COMMAND ${name})
      # Criterion exits with 0 when it has found nothing to run.
      set_tests_properties(${side}/${folder} PROPERTIES
                           FAIL_REGULAR_EXPRESSION "Tested: 0 " TIMEOUT 600)
    endif()
  endforeach()
endfunction()

# The command on an engine with planted faults, for the tests in cli/.
function(add_faulty_command)
  add_executable(physsim_faulty cli/faulty_engine.c ../src/cli/main.c)
  target_link_libraries(physsim_faulty PRIVATE physsim_app)
  foreach(call world_step world_events world_validate world_restore world_query_stream
               world_observe body_create body_get_def body_get_state body_slide collider_get_def
               joint_create joint_get_def)
    target_link_options(physsim_faulty PRIVATE LINKER:--wrap=phys_${call})
  endforeach()
endfunction()

# The manual's example programs see only the public headers, and fail if their own checks do.
function(add_examples)
  file(GLOB sources CONFIGURE_DEPENDS ../docs/examples/*.c ../docs/examples/browser/*.c)
  list(FILTER sources EXCLUDE REGEX "/record\\.c$") # The recorder's tests run this one.
  foreach(source IN LISTS sources)
    get_filename_component(name ${source} NAME_WE)
    add_executable(example_${name} ${source} support/sanitizers.c)
    target_link_libraries(example_${name} PRIVATE physsim)
    add_test(NAME example/${name} COMMAND example_${name})
    set_tests_properties(example/${name} PROPERTIES TIMEOUT 600)
  endforeach()
endfunction()

if(PHYSSIM_BUILD_TESTS)
  add_examples()
  find_library(CRITERION_LIBRARY criterion REQUIRED)
  find_path(CRITERION_INCLUDE_DIR criterion/criterion.h REQUIRED)
  add_unit_tests(lib)
  if(TARGET physsim_app)
    add_unit_tests(src)
    add_faulty_command()
    # The recorder's tests replay through the command, and make the C library's allocations fail.
    target_link_libraries(test_src_record PRIVATE physsim::record)
    target_link_options(test_src_record PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
    add_executable(record_example ../docs/examples/record.c)
    target_link_libraries(record_example PRIVATE physsim::record_shared)
    add_dependencies(test_src_record physsim_cli record_example)
    target_compile_definitions(test_src_record PRIVATE PHYSSIM_PROGRAM="$<TARGET_FILE:physsim_cli>"
                               EXAMPLE_PROGRAM="$<TARGET_FILE:record_example>")
  endif()
endif()

# It does without Criterion, which crashes under TSan.
if(PHYSSIM_BUILD_TESTS OR PHYSSIM_SANITIZE_THREADS)
  add_test_program(threaded_host lib host/threaded_host.c)
  add_test(NAME host/threads COMMAND threaded_host)
  set_tests_properties(host/threads PROPERTIES TIMEOUT 600)
endif()

if(PHYSSIM_BUILD_FUZZERS)
  add_custom_target(fuzzers)
  file(GLOB sources CONFIGURE_DEPENDS fuzz/*_fuzz.c)
  foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/(.*)_fuzz\\.c$" "fuzz_\\1" name ${source})
    add_test_program(${name} src ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    string(REPLACE fuzz_ mutate_ listed ${name})
    add_test_program(${listed} src ${source} fuzz/mutate.c)
    add_dependencies(fuzzers ${name} ${listed})
  endforeach()
endif()

# tests/project builds this against the installed package; the target gives linters its flags.
add_library(physsim_outside_program OBJECT EXCLUDE_FROM_ALL project/outside/tumble.c)
target_link_libraries(physsim_outside_program PRIVATE physsim)

# And with the programs in tools/bench.
file(GLOB sources CONFIGURE_DEPENDS ../tools/bench/*.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE physsim)
endforeach()

# And with the adapters that tests/cli and the manual build.
add_library(physsim_adapters OBJECT EXCLUDE_FROM_ALL cli/engines/unruly.c
            ../docs/examples/toy/adapter.c ../docs/examples/toy/toy.c)
target_include_directories(physsim_adapters PRIVATE ../lib/include ../src/engine/include)

# So it is with this, which tests/cli builds and preloads.
add_library(physsim_planted_faults OBJECT EXCLUDE_FROM_ALL cli/planted_faults.c)
