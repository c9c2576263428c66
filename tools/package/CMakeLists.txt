# What `cmake --install` and `cpack` put on a machine.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/physsim)
set(data_dir ${CMAKE_INSTALL_DATADIR})

foreach(target physsim physsim_shared physsim_cli physsim_record physsim_record_shared)
  if(TARGET ${target})
    install(TARGETS ${target} EXPORT physsim INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  endif()
endforeach()
if(WIN32) # Microsoft's lib.exe makes an import library from one.
  install(FILES ${PROJECT_BINARY_DIR}/physsim.def ${PROJECT_BINARY_DIR}/physsim-record.def TYPE LIB
          OPTIONAL)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/lib/include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
# The manual links to these.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenes/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/scenes)

# These toolchains build their own run-time library into every program.
install(FILES third-party.txt DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices)
if(MINGW OR EMSCRIPTEN)
  set(toolchain mingw-w64)
  if(EMSCRIPTEN)
    set(toolchain emscripten)
  endif()
  find_file(PHYSSIM_RUNTIME_NOTICE copyright PATHS /usr/share/doc/${toolchain}
            /usr/share/doc/${toolchain}-common NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
            DOC "The licence notices of the toolchain's run-time library")
  if(PHYSSIM_RUNTIME_NOTICE)
    install(FILES ${PHYSSIM_RUNTIME_NOTICE} DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices
            RENAME ${toolchain}.txt)
  else()
    message(WARNING "Before you pass a package on, set PHYSSIM_RUNTIME_NOTICE to the file that has "
                    "the notices of ${toolchain}'s run-time library.")
  endif()
endif()

if(PHYSSIM_BUILD_CLI)
  set_target_properties(physsim_cli PROPERTIES EXPORT_NAME cli)
  if(EMSCRIPTEN)
    install(FILES ${PROJECT_BINARY_DIR}/physsim.wasm TYPE BIN)
  endif()
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/src/record/include/
                    ${PROJECT_SOURCE_DIR}/src/engine/include/ TYPE INCLUDE)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenes ${PROJECT_SOURCE_DIR}/expected
          DESTINATION ${data_dir}/physsim OPTIONAL)
  install(FILES completion.bash DESTINATION ${data_dir}/bash-completion/completions RENAME physsim)
  install(FILES completion.zsh DESTINATION ${data_dir}/zsh/vendor-completions RENAME _physsim)
  install(FILES completion.fish DESTINATION ${data_dir}/fish/vendor_completions.d
          RENAME physsim.fish)
endif()

# The man page is made by running the command, which a cross build cannot do.
if(PHYSSIM_BUILD_CLI AND NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT physsim.1 DEPENDS physsim_cli physsim.1.in man-page.cmake VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:physsim_cli>
                             -DVERSION=${PROJECT_VERSION} -DOUTPUT=physsim.1
                             -P ${CMAKE_CURRENT_SOURCE_DIR}/man-page.cmake)
  add_custom_target(physsim_man ALL DEPENDS physsim.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/physsim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()

install(EXPORT physsim NAMESPACE physsim:: FILE physsim-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(physsim-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES physsim-config.cmake ../cmake/physsim-scene-tests.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/physsim-config-version.cmake DESTINATION ${package_dir})

# The paths in the pkg-config file start from its own folder, so any prefix serves.
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(private_libraries "-lm -pthread")
if(WIN32 OR EMSCRIPTEN)
  set(private_libraries "")
endif()
list(JOIN PHYSSIM_SANITIZERS " " sanitizers)
foreach(file physsim.pc physsim-record.pc)
  if(PHYSSIM_BUILD_CLI OR file STREQUAL physsim.pc)
    configure_file(${file}.in ${file} @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endif()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    set(CPACK_GENERATOR DEB)
  else()
    set(CPACK_GENERATOR ZIP)
  endif()
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # Also has dpkg run ldconfig.
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "A C library, and a command that steps a JSON scene and compares its log\nwith a golden file.")
  set(CPACK_PACKAGE_CONTACT "The physsim project" CACHE STRING "The package's maintainer")
  include(CPack)
endif()
