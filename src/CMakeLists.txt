# Everything but main(), so that tests and fuzzers link the code that the command runs.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "/src/(cli/main\\.c|record/[^/]*)$")
file(GLOB platform_sources CONFIGURE_DEPENDS platform/${PHYSSIM_PLATFORM}/*.c)
add_library(physsim_app STATIC ${sources} ${platform_sources})
target_include_directories(physsim_app PUBLIC . engine/include)
target_link_libraries(physsim_app PUBLIC physsim::physsim ${CMAKE_DL_LIBS})
if(APPLE) # Elsewhere it is in the C library.
  target_link_libraries(physsim_app PUBLIC iconv)
endif()

set(PHYSSIM_CJSON_SOURCE "" CACHE PATH "The folder of a cJSON.c to build in; by default a library is sought")
if(PHYSSIM_CJSON_SOURCE)
  configure_file(${PHYSSIM_CJSON_SOURCE}/cJSON.h include/cjson/cJSON.h COPYONLY)
  set(CJSON_INCLUDE_DIR ${CMAKE_CURRENT_BINARY_DIR}/include)
  target_sources(physsim_app PRIVATE ${PHYSSIM_CJSON_SOURCE}/cJSON.c)
  set_source_files_properties(${PHYSSIM_CJSON_SOURCE}/cJSON.c PROPERTIES COMPILE_OPTIONS -w)
  target_compile_definitions(physsim_app PUBLIC CJSON_HIDE_SYMBOLS)
else()
  find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)
  find_library(CJSON_LIBRARY cjson REQUIRED)
  target_link_libraries(physsim_app PUBLIC ${CJSON_LIBRARY})
endif()
target_include_directories(physsim_app SYSTEM PUBLIC ${CJSON_INCLUDE_DIR})

file(RELATIVE_PATH engines ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/physsim/engines)
set_source_files_properties(engine/engine.c PROPERTIES
                            COMPILE_DEFINITIONS "ENGINE_INSTALL_FOLDER=\"${engines}\"")
include(view/page.cmake)

# `conform` finds its suite from the command's own folder, in a build as in an installation.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scenes ${PROJECT_BINARY_DIR}/suite SYMBOLIC RESULT link_fault)
if(link_fault) # Windows lets few users make links.
  file(COPY ${PROJECT_SOURCE_DIR}/scenes/ DESTINATION ${PROJECT_BINARY_DIR}/suite)
endif()
file(RELATIVE_PATH suite ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/physsim/scenes)
set_source_files_properties(conform/manifest.c PROPERTIES
                            COMPILE_DEFINITIONS "SUITE_INSTALL_FOLDER=\"${suite}\"")

add_executable(physsim_cli cli/main.c)
target_link_libraries(physsim_cli PRIVATE physsim_app)
set_target_properties(physsim_cli PROPERTIES OUTPUT_NAME physsim
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# It has as much stack everywhere as it has on Linux.
set(stack_size 8388608)
if(EMSCRIPTEN)
  target_link_options(physsim_cli PRIVATE -sENVIRONMENT=node -sNODERAWFS -sEXIT_RUNTIME -sWASM_BIGINT
                      -sWASM_ASYNC_COMPILATION=0 -sALLOW_MEMORY_GROWTH -sTOTAL_STACK=${stack_size})
elseif(MSVC)
  target_link_options(physsim_cli PRIVATE /STACK:${stack_size})
elseif(WIN32)
  target_link_options(physsim_cli PRIVATE -municode LINKER:--stack,${stack_size})
endif()

add_subdirectory(record)
