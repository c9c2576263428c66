# Makes browser/index.html in an Emscripten build. The WebAssembly goes inside pile.js, so the page
# opens without a server.
add_executable(browser_example pile.c)
target_link_libraries(browser_example PRIVATE physsim::physsim)
target_link_options(browser_example PRIVATE --no-entry -sENVIRONMENT=web -sMODULARIZE
                    -sEXPORT_NAME=loadPile -sSINGLE_FILE -sWASM_BIGINT -sALLOW_MEMORY_GROWTH
                    -sTOTAL_STACK=1048576 -sEXPORTED_RUNTIME_METHODS=HEAPF32)
set_target_properties(browser_example PROPERTIES OUTPUT_NAME pile
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/browser)
configure_file(index.html ${PROJECT_BINARY_DIR}/browser/index.html COPYONLY)
