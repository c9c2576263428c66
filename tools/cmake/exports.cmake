# export_public_names(TARGET HEADER_FOLDER)
#
# Has a DLL export the functions that the headers mark with PHYS_API, through a .def file. Marking
# them in the code would also export them from each program that links the static library.
function(export_public_names target folder)
  if(NOT WIN32)
    return()
  endif()
  get_target_property(name ${target} OUTPUT_NAME)
  set(content "LIBRARY ${name}.dll\nEXPORTS\n")
  file(GLOB headers CONFIGURE_DEPENDS ${folder}/*.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  foreach(header IN LISTS headers)
    file(READ ${header} code)
    string(REGEX MATCHALL "\nPHYS_API[^(;]*\\(" declarations "${code}")
    list(TRANSFORM declarations REPLACE ".*[ *\n](phys_[a-z0-9_]+)\\($" "  \\1\n")
    string(APPEND content ${declarations})
  endforeach()
  set(file ${PROJECT_BINARY_DIR}/${name}.def)
  file(CONFIGURE OUTPUT ${file} CONTENT "${content}")
  target_sources(${target} PRIVATE ${file})
  # Windows looks for a DLL beside the program. Microsoft's tools name its import library as they
  # would the static one.
  set_target_properties(${target} PROPERTIES PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  if(MSVC)
    set_target_properties(${target} PROPERTIES IMPORT_SUFFIX .dll.lib PDB_NAME ${name}.dll)
  endif()
endfunction()
