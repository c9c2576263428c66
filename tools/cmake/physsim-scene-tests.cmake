# physsim_add_scene_tests(FOLDER [PREFIX text] [OPTIONS option...])
#
# Registers each *.json under FOLDER, other than a *.part.json, as a CTest test that is labelled
# "physsim" and runs `physsim check` on it. A test's name is PREFIX (by default the folder's name
# and a slash), then the scene's path in the folder without ".json". OPTIONS go to `physsim check`,
# which runs in the calling folder.
function(physsim_add_scene_tests folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PREFIX OPTIONS)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "physsim_add_scene_tests: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT TARGET physsim::cli)
    message(FATAL_ERROR "physsim_add_scene_tests needs the physsim command: "
                        "set PHYSSIM_BUILD_CLI to ON when physsim is configured")
  endif()

  get_filename_component(folder "${folder}" ABSOLUTE)
  file(GLOB_RECURSE scenes CONFIGURE_DEPENDS RELATIVE "${folder}" "${folder}/*.json")
  list(FILTER scenes EXCLUDE REGEX "\\.part\\.json$")
  if(NOT scenes)
    message(FATAL_ERROR "physsim_add_scene_tests: no scene in ${folder}")
  endif()
  if(NOT DEFINED arg_PREFIX)
    get_filename_component(arg_PREFIX "${folder}" NAME)
    string(APPEND arg_PREFIX /)
  endif()

  foreach(scene IN LISTS scenes)
    string(REGEX REPLACE "\\.json$" "" name "${arg_PREFIX}${scene}")
    add_test(NAME "${name}" COMMAND physsim::cli check "${folder}/${scene}" ${arg_OPTIONS}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties("${name}" PROPERTIES LABELS physsim)
  endforeach()
endfunction()
