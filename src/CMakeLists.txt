find_path(CJSON_INCLUDE_DIR cjson/cJSON.h REQUIRED)
find_library(CJSON_LIBRARY cjson REQUIRED)
find_package(Iconv REQUIRED)

# Everything but main(), so that tests and fuzzers link the code that the command runs.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "/src/(cli/main\\.c|record/[^/]*)$")
add_library(physsim_app STATIC ${sources})
target_include_directories(physsim_app PUBLIC . engine/include)
target_include_directories(physsim_app SYSTEM PUBLIC ${CJSON_INCLUDE_DIR})
target_link_libraries(physsim_app PUBLIC physsim::physsim ${CJSON_LIBRARY} Iconv::Iconv
                                         ${CMAKE_DL_LIBS})
file(RELATIVE_PATH engines ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/physsim/engines)
set_source_files_properties(engine/engine.c PROPERTIES
                            COMPILE_DEFINITIONS "ENGINE_INSTALL_FOLDER=\"${engines}\"")
include(view/page.cmake)

# `conform` finds its suite from the command's own folder, in a build as in an installation.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scenes ${PROJECT_BINARY_DIR}/suite SYMBOLIC)
file(RELATIVE_PATH suite ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/physsim/scenes)
set_source_files_properties(conform/manifest.c PROPERTIES
                            COMPILE_DEFINITIONS "SUITE_INSTALL_FOLDER=\"${suite}\"")

add_executable(physsim_cli cli/main.c)
target_link_libraries(physsim_cli PRIVATE physsim_app)
set_target_properties(physsim_cli PROPERTIES OUTPUT_NAME physsim
                                             RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(record)
